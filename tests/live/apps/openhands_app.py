"""The least OpenHands application that loads a project's hooks. Arguments: the model's URL, a prompt."""

import os
import sys

from openhands.sdk import LLM, Agent, Conversation
from openhands.sdk.hooks import HookConfig
from openhands.tools.preset.default import get_default_tools

url, prompt = sys.argv[1:]
llm = LLM(model="openai/mock", base_url=url, api_key="dummy", num_retries=0)
conversation = Conversation(
    Agent(llm=llm, tools=get_default_tools(enable_browser=False)),
    workspace=os.getcwd(),
    hook_config=HookConfig.load(working_dir=os.getcwd()),
    visualizer=None,
    # It would cut a loop before toolrail does.
    stuck_detection=False,
)
conversation.send_message(prompt)
conversation.run()
conversation.close()
