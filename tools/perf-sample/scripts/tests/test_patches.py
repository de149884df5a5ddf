# SPDX-License-Identifier: GPL-2.0
"""Removal of C definitions, and the lookup of a patch's files."""
from scripts.definitions import SourceFile
from scripts.patches import Patch, StagingTree, find_files, is_hunk_ambiguous, load_patches
from scripts.tests.fixture import ScriptTest

FIRST = "int first;\n\n"
FUNCTION = "/* Comment */\nint\nget_one(void)\n{\n\treturn 1;\n}\nEXPORT_SYMBOL(get_one);\n\n"
SELFTEST = "/*\n * Comment\n */\nTEST(second)\n{\n\tif (a) {\n\t}\n}\n\n"
TABLE = "struct ops table = {\n\t.open = a,\n\t.close = b,\n};\n"


class PatchTest(ScriptTest):
    def parse_source(self, text: str) -> SourceFile:
        return SourceFile(self.write_file("source.c", text))

    def test_function_is_removed_with_comment_and_export(self) -> None:
        source = self.parse_source(FIRST + FUNCTION + TABLE)
        self.assertEqual(source.remove_definitions([("function", "get_one")]), FIRST + TABLE)

    def test_initializer_is_removed(self) -> None:
        self.assertEqual(self.parse_source(TABLE).remove_definitions([("initializer", "open")]),
                         "struct ops table = {\n\t.close = b,\n};\n")

    def test_unknown_definition_has_no_lines(self) -> None:
        self.assertEqual(self.parse_source(FUNCTION).find_lines("function", "get_two"), [])

    def test_hash_covers_only_the_definition(self) -> None:
        original, moved, changed = (
            self.parse_source(text).hash_definition("function", "get_one")
            for text in (FUNCTION, FIRST + FUNCTION, FUNCTION.replace("1", "2")))
        self.assertEqual(original, moved)
        self.assertNotEqual(original, changed)

    def test_makefile_omits_objects_of_later_patches(self) -> None:
        makefile = self.write_file("root/Makefile", "obj-y += a.o\nobj-y += b.o\nobj-y += all.o\n")
        self.write_file("root/b.c", "")
        staging = StagingTree(self.write_file("staging/a.c", "").parent, self.directory, [])
        staging.add_file("Makefile", makefile)
        staging.trim_makefile("Makefile", makefile)
        self.assertEqual((staging.directory / "Makefile").read_text(),
                         "obj-y += a.o\nobj-y += all.o\n")

    def test_makefile_line_keeps_its_other_objects(self) -> None:
        makefile = self.write_file("root/Makefile", "obj-y\t+= a.o b.o\n")
        self.write_file("root/b.c", "")
        staging = StagingTree(self.write_file("staging/a.c", "").parent, self.directory, [])
        staging.add_file("Makefile", makefile)
        staging.trim_makefile("Makefile", makefile)
        self.assertEqual((staging.directory / "Makefile").read_text(), "obj-y\t+= a.o\n")

    def apply_deferring_patch(self, definition: str) -> str:
        self.write_file("set/010-a/deferred-definitions", f"a.c {definition}\n")
        patch = Patch(self.directory / "set/010-a", "6.12")
        patch.files = {"a.c": self.write_file("root/a.c", FIRST + SELFTEST + TABLE)}
        staging = StagingTree(self.write_file("staging/a.c", "").parent, self.directory, [])
        staging.apply_patch(patch)
        return (staging.directory / "a.c").read_text()

    def test_deferred_selftest_is_omitted_with_its_comment(self) -> None:
        self.assertEqual(self.apply_deferring_patch("test second"), FIRST + TABLE)

    def test_unknown_deferred_definition_is_named(self) -> None:
        with self.assertRaisesRegex(SystemExit, "010-a defers test third, which a.c does not"):
            self.apply_deferring_patch("test third")

    def test_variants_select_their_sets(self) -> None:
        stock_patches, fixed_patches = (load_patches("6.12", name) for name in ("stock", "fixes"))
        stock_sets = {patch.set_name for patch in stock_patches}
        self.assertNotIn("fixes", stock_sets)
        self.assertEqual({patch.set_name for patch in fixed_patches}, stock_sets | {"fixes"})

    def test_reduced_context_must_be_unique(self) -> None:
        hunk = "@@ -1,4 +1,5 @@\n a\n b\n+new\n c\n d\n"
        self.assertFalse(is_hunk_ambiguous(hunk, "\na\nb\nc\nd\nb\nc\n"))
        self.assertFalse(is_hunk_ambiguous(hunk, "\nx\nb\nc\ny\n"))
        self.assertTrue(is_hunk_ambiguous(hunk, "\nx\nb\nc\ny\nb\nc\nz\n"))

    def test_compat_file_overrides_repository_file(self) -> None:
        self.write_file("root/a.c", "")
        expected = {"a.c": self.write_file("compat/a.c", ""),
                    "b.c": self.write_file("root/b.c", ""),
                    "c.c": self.write_file("compat/c.c", "")}
        self.assertEqual(find_files("*.c", self.directory / "root", self.directory / "compat"),
                         expected)
