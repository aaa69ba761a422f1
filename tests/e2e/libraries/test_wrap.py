"""A user adds a library of their own, with aira-wrap and a back end."""

from scenario import REPOSITORY, Scenario

HEADER = "void blur(int n, const float in[], float* out);\nint version(void);\n"
LOOP = "for (int i = 1; i < n; i++) out[i] = in[i - 1] + in[i];"
DESCRIPTION = (REPOSITORY / "tests/compatibility/0.1/blur.toml").read_text()
BACK_END = f"""#include <aira/component.h>
static int run(const void* arguments, const aira_context* context) {{
    const int n = *(const int*)arguments;
    const float* in = context->data[0];
    float* out = context->data[1];
    {LOOP}
    return 0;
}}
AIRA_VARIANT(blur, mine, AIRA_EMU, run);
"""
PROGRAM = """#include "blur.h"
#include <stdio.h>
int main(void) {
    float in[] = {1, 2, 4}, out[] = {9, 9, 9};
    blur(3, in, out);
    blur(0, in, out);
    printf("%g %g %g\\n", out[0], out[1], out[2]);
}
"""


class Wrapping(Scenario):
    def setUp(self):
        super().setUp()
        self.write("blur.h", HEADER)

    def test_a_library_is_intercepted_from_a_folder_with_a_space(self):
        self.write("blur.toml", b"\xef\xbb\xbf" + DESCRIPTION.replace("\n", "\r\n").encode())
        self.write("blur.c", f"void blur(int n, const float* in, float* out) {{ {LOOP} }}")
        self.write("back.c", BACK_END)
        self.write("main.c", PROGRAM)
        (self.folder / "my libs").mkdir()
        shared = ["cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f"-I{self.tree}/include"]
        self.succeed(["aira-wrap", "blur.h", "blur.toml", "-o", "wrappers.c"])
        self.succeed([*shared, "wrappers.c", "-o", "my libs/wrappers.so"])
        self.succeed([*shared, "blur.c", "-o", "libblur.so"])
        self.succeed([*shared, "back.c", "-o", "back.so", f"-L{self.tree}/lib", "-laira"])
        self.succeed(["cc", "main.c", "-o", "main", "./libblur.so"])

        command = ["aira", "run", "--wrap", "my libs/wrappers.so", "--", "./main"]
        outcome = self.succeed(command, {"AIRA_DEVICE": "emu", "AIRA_PLUGINS": "./back.so"})
        self.assertEqual(outcome.stdout, "9 3 6\n")
        self.assertEqual(
            [(each["device"], each["variant"]) for each in outcome.trace.launches("blur")], [("emu", "mine")]
        )
        self.assertIn("blur\tmine\temu\tback.so", self.succeed(["aira", "variants", "back.so"]).stdout)

    def test_a_bad_description_is_named(self):
        for text, problem in (
            ("version = ", "Invalid value"),
            ("version = 2", "only 1 is known"),
            (DESCRIPTION.replace("work =", "wrok ="), "has the key 'wrok'"),
            (DESCRIPTION.replace("blur", "sharpen"), "no function 'sharpen'"),
            (DESCRIPTION + '[[function]]\nname = "version"\ncomponent = "blur"', "returns a value"),
            (DESCRIPTION.replace('name = "blur"', "name = 'a\"b'"), "no identifier"),
            ("version = 1\ncomponent = 3", "wrong type"),
        ):
            with self.subTest(problem):
                self.write("bad.toml", text)
                outcome = self.attempt(["aira-wrap", "blur.h", "bad.toml", "-o", "out.c"])
                self.assertEqual(outcome.status, 1)
                self.assertIn(problem, outcome.stderr)
                self.assertFalse((self.folder / "out.c").exists())
