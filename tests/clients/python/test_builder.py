import json
import random
import subprocess
import unittest
from xml.etree import ElementTree

import numpy as np

from gestus import Block, Mark
from support import run


def played(block):
    return [json.loads(line) for line in run("render", "-", "--fps", "1", "--strict", input=str(block)).splitlines()]


class BuilderTest(unittest.TestCase):
    def test_every_kind_fits_the_schema_and_plays_in_time(self):
        block = Block("b", composition="APPEND")
        line = block.speech("Nice to ", "meet ", Mark("you"), "you", ".", start=1)
        you = block.gesture("YOU", stroke_start=line["you"] - 0.25, mode="LEFT_HAND", amount=None)
        block.pointing(np.array([-1, 1.5, 2], dtype=np.float32), start=you["end"] + 1e-5 + 0.5, id="p")
        block.gaze("user"), block.head("NOD", repetition=2), block.face("RAISE_BROWS"), block.emote("smile")
        block.emotion("happy", residual=False), block.event("cue"), block.wait(0.5)
        block.posture("STANDING", poses={"ARMS": "ARMS_CROSSED"}, start=9), block.locomotion([0, 0, 0.5], start=12)
        block.add("faceFacs", au=12)
        check = ["xmllint", "--noout", "--schema", "schemas/bml.xsd", "-"]
        checked = subprocess.run(check, input=str(block), text=True, capture_output=True)
        self.assertEqual(checked.returncode, 0, checked.stderr)

        times = {message["id"]: message["time"] for message in played(block) if message["type"] == "progress"}
        self.assertAlmostEqual(times["b:gesture1:strokeStart"], times["b:speech1:you"] - 0.25, 3)
        self.assertAlmostEqual(times["b:p:start"], times["b:gesture1:end"] + 0.5, 3)

    def test_markup_in_text_stays_text(self):
        text = 'a < b && </text></speech><head lexeme="NOD"/> ]]> &amp; \'"'
        block = Block("b")
        block.speech(text)
        block.event(text + "\n\té")
        messages = {message["type"]: message for message in played(block)}
        self.assertEqual(messages["speech"]["text"], text)
        self.assertEqual(messages["event"]["message"], text + "\n\té")
        self.assertEqual([behavior["kind"] for behavior in messages["prediction"]["behaviors"]], ["speech", "event"])

    def test_any_text_gives_well_formed_xml(self):
        chance = random.Random(1)
        for _ in range(300):
            text = "".join(chance.choices("<>&\"' \n\tax;#]é\U0001f600\0\x1b\ud800\uffff", k=12))
            block = Block(text)
            block.speech(text, Mark(text), text, voice=text)
            legal = text.translate(dict.fromkeys([0, 0x1B, 0xD800, 0xFFFF], " "))
            root = ElementTree.fromstring(str(block).encode())
            (speech,) = root
            self.assertEqual([root.get("id"), speech.get("voice"), speech[0][0].get("id")], [legal] * 3)
            self.assertEqual("".join(speech.itertext()), legal * 2)

    def test_a_name_cannot_hold_markup(self):
        with self.assertRaises(ValueError):
            Block().add("head/><gaze")
        with self.assertRaises(ValueError):
            Block().head("NOD", **{'a="1" b': 1})

    def test_made_up_ids_avoid_given_ones(self):
        block = Block()
        ids = [block.head("NOD", id="head1").id, block.head("NOD").id, block.head("NOD").id]
        self.assertEqual(ids, ["head1", "head2", "head3"])
