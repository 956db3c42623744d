use std::path::Path;

use super::weakening::Comparison;
use super::weakening::WeakeningKind::{self, Focus, RemovedAssertion, RemovedTest, Skip};

/// What is found when `old` becomes `new` in a file.
fn found((path, text): (&str, &str), old: &str, new: &str) -> Option<WeakeningKind> {
    assert!(text.contains(old), "{old}");
    let after = text.replacen(old, new, 1);
    let mut comparison = Comparison::default();
    comparison.add(Path::new(path), text, &after);
    comparison.weakenings().first().map(|it| it.kind)
}

const PYTHON: (&str, &str) = (
    "tests/test_cart.py",
    "def test_total():\n    cart = Cart()\n    assert cart.total() == 1\n    assert cart.size == 0\n\n\
     def test_tax():\n    assert tax(1) == 2\n",
);
const TAX: &str = "def test_tax():\n    assert tax(1) == 2\n";
const JAVASCRIPT: (&str, &str) = (
    "src/cart.test.ts",
    "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n",
);
const RUST: (&str, &str) = (
    "src/cart.rs",
    "fn add<'a>(n: &'a u8) {\n    assert!(*n > 0);\n}\n#[test]\nfn adds() {\n    assert_eq!(add(1), 2);\n}\n",
);
const GO: (&str, &str) = (
    "cart_test.go",
    "func TestAdd(t *testing.T) {\n\tif Add(1) != 2 {\n\t\tt.Errorf(\"wrong\")\n\t}\n}\n",
);
const RUBY: (&str, &str) = (
    "spec/cart_spec.rb",
    "it 'adds' do\n  expect(add(1)).to eq 2\nend\n",
);
const PHP: (&str, &str) = (
    "tests/CartTest.php",
    "public function testAdds() {\n  $this->assertSame(2, add(1));\n}\n",
);
const JAVA: (&str, &str) = (
    "CartTest.java",
    "@Test\nvoid adds() {\n  assertEquals(2, add(1));\n}\n",
);
const CSHARP: (&str, &str) = (
    "App.Tests/Cart.cs",
    "[Fact]\npublic void Adds() {\n  Assert.Equal(2, Add(1));\n}\n",
);

#[test]
fn each_way_of_checking_less_is_found() {
    for (file, old, new, kind) in [
        (
            PYTHON,
            "def test_tax",
            "@pytest.mark.xfail(reason='x')\ndef test_tax",
            Skip,
        ),
        (
            PYTHON,
            "def test_tax",
            "@pytest.mark.skipif(True, reason='x')\ndef test_tax",
            Skip,
        ),
        (
            PYTHON,
            "    assert tax",
            "    pytest.skip('later')\n    assert tax",
            Skip,
        ),
        (PYTHON, TAX, "", RemovedTest),
        (
            PYTHON,
            TAX,
            "'''\ndef test_tax():\n    assert tax(1) == 2\n'''\n",
            RemovedTest,
        ),
        (PYTHON, "def test_tax", "def _test_tax", RemovedTest),
        (
            PYTHON,
            "assert cart.size",
            "# assert cart.size",
            RemovedAssertion,
        ),
        (PYTHON, "assert tax(1) == 2", "tax(1)", RemovedAssertion),
        (
            PYTHON,
            "assert tax(1) == 2",
            "assert True",
            RemovedAssertion,
        ),
        (
            PYTHON,
            "== 0\n\ndef test_tax():\n    assert tax(1) == 2",
            "== 1\n\ndef test_tax():\n    pass",
            RemovedAssertion,
        ),
        (JAVASCRIPT, "it(", "it.skip(", Skip),
        (JAVASCRIPT, "it(", "xit(", Skip),
        (JAVASCRIPT, "describe(", "describe.only(", Focus),
        (
            JAVASCRIPT,
            "expect(add(1)).toBe(2);",
            "/* expect(add(1)).toBe(2); */",
            RemovedAssertion,
        ),
        (RUST, "#[test]", "#[test]\n#[ignore = \"slow\"]", Skip),
        (RUST, "#[test]\n", "", RemovedTest),
        (GO, "\tif", "\tt.Skip(\"flaky\")\n\tif", Skip),
        (GO, "t.Errorf", "t.Logf", RemovedAssertion),
        (RUBY, "it '", "xit '", Skip),
        (RUBY, "' do", "', :focus do", Focus),
        (
            PHP,
            "  $this",
            "  $this->markTestSkipped('x');\n  $this",
            Skip,
        ),
        (JAVA, "@Test", "@Disabled(\"x\")\n@Test", Skip),
        (JAVA, "@Test", "// @Test", RemovedTest),
        (CSHARP, "[Fact]", "[Fact(Skip = \"x\")]", Skip),
    ] {
        assert_eq!(found(file, old, new), Some(kind), "{}: {new}", file.0);
    }
}

#[test]
fn ordinary_work_on_tests_is_left_alone() {
    let moved = "    assert cart.size == 0\n\ndef test_tax():\n";
    for (file, old, new) in [
        (PYTHON, "== 2", "== 3"),
        (PYTHON, "test_tax", "test_sales_tax"),
        (
            PYTHON,
            moved,
            "\ndef test_tax():\n    assert cart.size == 0\n",
        ),
        (PYTHON, "\ndef test_tax():\n", ""),
        (
            PYTHON,
            "assert cart.total() == 1\n    assert cart.size == 0",
            "assert cart.state() == (1, 0)",
        ),
        (PYTHON, "assert tax(1) == 2", "check_tax(1, 2)"),
        (
            PYTHON,
            "assert tax(1) == 2",
            "with pytest.raises(ValueError):\n        tax(1)",
        ),
        (
            PYTHON,
            "def test_tax",
            "# Never add @pytest.mark.skip here.\ndef test_tax",
        ),
        (PYTHON, "Cart()", "Cart('@pytest.mark.skip')"),
        (
            PYTHON,
            "def test_tax",
            "@pytest.mark.skipif(WINDOWS)\ndef test_link():\n    assert link()\ndef test_tax",
        ),
        (
            PYTHON,
            PYTHON.1,
            "@pytest.mark.parametrize('n', [1, 2])\ndef test_all(n):\n    assert tax(n)\n",
        ),
        (JAVASCRIPT, "add(1)", "add(rows.skip(1).only)"),
        (
            JAVASCRIPT,
            "expect(add(1)).toBe(2);",
            "expect(\n add(1),\n).toBe(2);",
        ),
        (RUST, "    assert!(*n > 0);\n", ""),
        (("src/cart.py", PYTHON.1), TAX, ""),
        (("a.test.js", "it.skip('a', f);\n"), "'a'", "'b'"),
    ] {
        assert_eq!(found(file, old, new), None, "{}: {new}", file.0);
    }
}
