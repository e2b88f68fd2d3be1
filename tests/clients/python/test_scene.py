import unittest

import numpy as np

from gestus import Block, Client, Refused, SceneClosed
from support import ENDLESS, PATIENCE, Server


class SceneTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server()
        cls.addClassCleanup(cls.server.stop)

    def connect(self, suffix=""):
        client = Client(self.server.url, scene=self._testMethodName[:50] + suffix)
        self.addCleanup(client.close, drain=False)
        return client

    def test_props_are_set_changed_and_removed(self):
        client = self.connect()
        changes = client.events("prop", timeout=PATIENCE)
        client.set_prop("cup", np.array([1, 0.8, 2]), shape="cylinder", size=[0.08, 0.1, 0.08], color="#aa3322")
        client.set_prop("cup", yaw=180)
        next(changes), next(changes)
        for cup in (client.props["cup"], self.connect().props["cup"]):
            self.assertEqual((cup["shape"], cup["color"], cup["holder"]), ("cylinder", "#aa3322", None))
            np.testing.assert_allclose([*cup["position"], abs(cup["rotation"][1])], [1, 0.8, 2, 1], atol=1e-4)
        client.remove_prop("cup")
        self.assertTrue(next(changes)["removed"])
        self.assertEqual(client.props, {})
        with self.assertRaisesRegex(Refused, "position"):
            client.set_prop("jug")

    def test_a_prop_tells_what_holds_it(self):
        client = self.connect()
        client.set_prop("cup", [-0.2, 1.0, 0.35], shape="cylinder")
        changes = client.events("prop", timeout=PATIENCE)
        block = Block()
        block.reach("cup", "PICK_UP", mode="RIGHT_HAND")
        self.assertEqual(client.bml(block).wait(PATIENCE).warnings, [])
        next(change for change in changes if change["holder"])
        self.assertEqual(client.props["cup"]["holder"], {"character": "default", "joint": "rightHand"})

    def test_a_scene_is_saved_and_restored_elsewhere(self):
        client, other = self.connect(), self.connect("2")
        client.set_prop("chair", [1, 0, 2], shape="chair")
        client.place([2, 0, 0], yaw=90, character="ann")
        document = client.get_scene()
        other.restore_scene(document)
        self.assertEqual(other.get_scene(), document)
        self.assertEqual((set(other.props), set(other.characters)), ({"chair"}, {"default", "ann"}))
        with self.assertRaisesRegex(Refused, "version"):
            other.restore_scene(document | {"version": 99})

    def test_a_closed_scene_ends_its_clients_for_good(self):
        client, watcher = self.connect(), self.connect()
        client.set_prop("chair", [1, 0, 2], shape="chair")
        playing, hellos = watcher.bml(ENDLESS), watcher.events("hello", timeout=PATIENCE)
        playing.reached("start", PATIENCE)
        client.close_scene()
        self.assertIn(playing.wait(PATIENCE).reason, ["interrupted", "disconnected"])
        with self.assertRaises(SceneClosed):
            next(hellos)
        self.assertEqual((client.connected, self.connect().props), (False, {}))
