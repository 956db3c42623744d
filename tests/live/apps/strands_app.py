"""The least Strands application that uses the installed provider. Arguments: the model's URL, a prompt."""

import sys

from strands import Agent
from strands.models.openai import OpenAIModel
from strands.vended_tools import edit, read, shell, write
from toolrail_hooks import Toolrail

url, prompt = sys.argv[1:]
model = OpenAIModel(model_id="mock", client_args={"base_url": url, "api_key": "dummy"})
Agent(model=model, tools=[shell, read, edit, write], hooks=[Toolrail()])(prompt)
