"""Writes the C++ table of docstrings from the stubs: python docstrings.py OUT.cpp STUB.pyi...

The stubs are the one place where a kernel is described, so editors, the manual and `help()` agree.
"""

import ast
import re
import sys
from pathlib import Path

# The aliases of irisfast.arrays mean nothing to a reader of `help()`.
ARRAYS = {
    "Bytes": "NDArray[uint8]",
    "Mask": "NDArray[bool]",
    "Ints": "NDArray[int32]",
    "Floats": "NDArray[float32]",
    "Doubles": "NDArray[float64]",
    "_Image": "NDArray[uint8] | NDArray[bool]",
}


def signature(function: ast.FunctionDef) -> str:
    assert function.returns
    line = f"{function.name}({ast.unparse(function.args)}) -> {ast.unparse(function.returns)}"
    return re.sub(r"\w+", lambda word: ARRAYS.get(word[0], word[0]), line).replace("=", " = ")


def docstrings(body: list[ast.stmt], prefix: str = "") -> dict[str, str]:
    found = {}
    for node in body:
        if isinstance(node, ast.ClassDef):
            found |= docstrings(node.body, f"{node.name}.")
        if isinstance(node, ast.FunctionDef) and (text := ast.get_docstring(node)):
            is_property = bool(node.decorator_list)
            found[prefix + node.name] = text if is_property else f"{signature(node)}\n\n{text}"
    return found


def main(out: str, *stubs: str) -> None:
    cases = [
        f'  if (name == "{name}") return R"doc({text})doc";\n'
        for stub in stubs
        for name, text in docstrings(ast.parse(Path(stub).read_text(encoding="utf-8")).body).items()
    ]
    Path(out).write_text(
        "#include <string_view>\n\nnamespace irisfast::bindings {\n\n"
        f'const char* docstring(std::string_view name) {{\n{"".join(cases)}  return "";\n}}\n\n}}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
