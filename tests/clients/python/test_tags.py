import random
import unittest

from gestus import without_tags
from gestus.tags import TagFilter

CASES = {
    "[happy]Look at [point:east wing]this.": "Look at this.",
    "[happy:0.5] Yes, [pause:0.5] [head:NOD] do.[event:slide2]": "Yes, do.",
    "[clears throat] Plan [B] is [a long aside in brackets].": "Plan [B] is [a long aside in brackets].",
    "One[mark:m]two": "One two",
    "你好[happy]世界": "你好世界",
    "See [the map](url), [map](url), a[1] and [ x ] [open": "See [the map](url), [map](url), a[1] and [ x ] [open",
}


class TagsTest(unittest.TestCase):
    def test_only_tags_go_however_the_text_is_split(self):
        chance = random.Random(1)
        for text, expected in CASES.items():
            self.assertEqual(without_tags(text), expected)
            for _ in range(200):
                cuts = sorted(chance.choices(range(len(text)), k=chance.randrange(1, len(text))))
                tags = TagFilter()
                pieces = [tags.push(text[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
                self.assertEqual("".join(pieces) + tags.flush(), expected, cuts)

    def test_a_bracket_that_never_closes_holds_back_little(self):
        tags = TagFilter()
        self.assertEqual(tags.push("So [look:to"), "So ")
        self.assertEqual(tags.push("m" * 300), "[look:to" + "m" * 300)
