import contextlib
import os
import queue
import signal
import subprocess
import tempfile
import threading
import unittest
from unittest import mock

import websockets

from gestus import AsyncClient, Client, ConnectionFailed, GestusError, Refused
from support import ENDLESS, PATIENCE, Server, run

SECRET = "a secret that is long enough to sign tokens with"
BRIEF = '<bml><wait duration="0.01"/></bml>'


def mint(*flags):
    return run("token", "--scene", "default", *flags, secret=SECRET).strip()


class ConnectionTest(unittest.TestCase):
    def serve(self, *arguments, **options):
        server = Server(*arguments, **options)
        self.addCleanup(server.stop)
        return server

    def connect(self, server, **options):
        client = Client(server.url, **options)
        self.addCleanup(client.close, drain=False)
        return client

    def test_it_comes_back_after_a_crash_and_sends_what_waited(self):
        server = self.serve()
        client = self.connect(server, fps=10)
        events, frames = client.events("disconnected", "hello", timeout=PATIENCE), client.frames(timeout=PATIENCE)
        tokens = queue.Queue()
        lost = [client.bml(ENDLESS), client.say(iter(tokens.get, None), character="bob")]
        lost[0].reached("start", PATIENCE)
        client.set_state("listening")
        server.stop(signal.SIGKILL)
        self.assertEqual([each.wait(PATIENCE).reason for each in lost], ["disconnected"] * 2)
        self.assertEqual(next(events)["type"], "disconnected")
        self.assertFalse(client.connected)
        waiting = client.bml(BRIEF)

        self.serve(port=server.port)
        self.assertEqual(next(events)["type"], "hello")
        self.assertEqual(waiting.wait(PATIENCE).reason, "done")
        self.assertNotEqual(next(frames).time, next(frames).time)

    def test_without_reconnection_a_loss_is_an_error(self):
        server = self.serve()
        client = self.connect(server, reconnect=False)
        events = client.events("target", timeout=PATIENCE)
        server.stop()
        with self.assertRaisesRegex(ConnectionFailed, "lost Gestus"):
            next(events)
        with self.assertRaisesRegex(ConnectionFailed, "lost Gestus"):
            client.say("Anyone?")
        with self.assertRaisesRegex(ConnectionFailed, f"cannot reach Gestus at {server.url}"):
            Client(server.url)

    def test_tokens(self):
        server = self.serve(secret=SECRET)
        for token in (None, "wrong", "two\r\nlines"):
            with self.assertRaisesRegex(Refused, "401.*token"):
                self.connect(server, token=token)
        with self.assertRaisesRegex(Refused, "403"):
            self.connect(server, token=mint(), scene="office")
        with mock.patch.dict(os.environ, GESTUS_TOKEN=SECRET):
            self.assertEqual(self.connect(server).bml(BRIEF).wait(PATIENCE).reason, "done")

        watcher = self.connect(server, token=mint("--watch"))
        lines = watcher.events("speech", timeout=PATIENCE)
        with self.assertRaisesRegex(Refused, "403"):
            watcher.say("Mine!").wait(PATIENCE)
        self.connect(server, token=mint()).say("Hi.")
        self.assertEqual(watcher.download(next(lines))[:4], b"RIFF")

    def connect_before_expiry(self, server, token_for):
        """A slow machine may need a token that lasts longer."""
        for seconds in (2, 8):
            with contextlib.suppress(GestusError):
                return self.connect(server, token=token_for(seconds))
        return self.connect(server, token=token_for(32))

    def test_an_expired_token_is_renewed_if_it_can_be(self):
        server, renewed = self.serve(secret=SECRET), threading.Event()

        def short_then_long(seconds):
            renewed.clear()
            yield mint("--seconds", str(seconds))
            renewed.set()
            while True:
                yield mint()

        renewing = self.connect_before_expiry(server, lambda seconds: short_then_long(seconds).__next__)
        fixed = self.connect_before_expiry(server, lambda seconds: mint("--seconds", str(seconds)))
        self.assertTrue(renewed.wait(PATIENCE))
        self.assertEqual(renewing.bml(BRIEF).wait(PATIENCE).reason, "done")
        with self.assertRaisesRegex(Refused, "401.*expired"):
            list(fixed.events(timeout=PATIENCE))

    def test_tls_needs_a_certificate_that_it_trusts(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        files = {"certificate": f"{folder.name}/certificate.pem", "key": f"{folder.name}/key.pem"}
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=gestus"
        outputs = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files["certificate"], "-keyout", files["key"]]
        subprocess.run([*request.split(), *outputs], check=True, capture_output=True)
        server = self.serve({"tls": files}, secret=SECRET)
        self.assertRegex(server.url, "^https:")
        with self.assertRaisesRegex(ConnectionFailed, "certificate"):
            self.connect(server, token=SECRET)
        client = self.connect(server, token=SECRET, trust=files["certificate"], fps=10)
        self.assertEqual(client.say(["Sa", "fe."]).wait(PATIENCE).spoken, "Safe.")
        next(client.frames(timeout=PATIENCE))
        with self.assertRaisesRegex(ValueError, "not be encrypted"):
            Client(server.url.replace("https", "http"), trust=files["certificate"])


class ProxyTest(unittest.IsolatedAsyncioTestCase):
    async def test_its_normal_close_is_a_lost_connection_and_not_a_closed_scene(self):
        async def hang_up(socket):
            await socket.close(1000, "idle")

        async with websockets.serve(hang_up, "127.0.0.1", 0) as proxy:
            url = f"http://127.0.0.1:{next(iter(proxy.sockets)).getsockname()[1]}"
            with self.assertRaisesRegex(ConnectionFailed, "lost Gestus.*idle"):
                async with AsyncClient(url, reconnect=False) as client:
                    await anext(client.events("hello"))
