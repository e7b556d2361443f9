"""Bad Wi-Fi: a TCP proxy on loopback that can stall, drop and reset connections."""

import asyncio
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass


@dataclass(eq=False)
class Connection:
    tablet: asyncio.StreamWriter
    request_line: str = ""
    is_dead: bool = False
    """It stays open, and nothing more passes."""


class Proxy:
    """Requests are named by words from their first line, such as "POST /api/v1/scans?". No words name them all."""

    def __init__(self, rig_port):
        self.requests = []
        """The first line of each one that a tablet has sent."""
        self._rig_port, self._connections = rig_port, set()
        self.heal()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._server = self._run(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def sent(self, words):
        return [line for line in self.requests if words in line]

    def stall(self, words=""):
        """Such requests, and their answers, wait until it resumes or heals."""
        self._stalled = words

    def resume(self):
        self._stalled = None

    def drop_requests(self, words=""):
        """They never reach the rig."""
        self._dropped_requests = words

    def drop_answers(self, words=""):
        """The rig does what is asked, and the tablet never hears."""
        self._dropped_answers = words

    def drop_all(self):
        self.drop_requests()
        self.drop_answers()

    def refuse(self):
        """As with the Wi-Fi off: every connection fails at once."""
        self._is_refusing = True
        self.reset()

    def heal(self):
        """Connections that have lost something stay dead."""
        self._stalled = self._dropped_requests = self._dropped_answers = None
        self._is_refusing = False

    def reset(self):
        async def reset_all():
            for connection in list(self._connections):
                _reset(connection.tablet)

        self._run(reset_all())

    def close(self):
        async def end():
            self._server.close()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

        self.refuse()
        self.resume()
        self._run(end())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _serve(self, from_tablet, to_tablet):
        self._connections.add(connection := Connection(to_tablet))
        with suppress(OSError):
            if (port := self._rig_port()) and not self._is_refusing:
                from_rig, to_rig = await asyncio.open_connection("127.0.0.1", port)
                answers = asyncio.create_task(self._carry_answers(from_rig, connection))
                await self._carry_requests(from_tablet, to_rig, connection)
                answers.cancel()
                to_rig.close()
                await asyncio.wait([answers])
        self._connections.discard(connection)
        _reset(to_tablet)

    async def _carry_requests(self, from_tablet, to_rig, connection):
        with suppress(OSError):
            while data := await from_tablet.read(2**16):
                if (line := data.partition(b"\r\n")[0]).endswith(b" HTTP/1.1"):
                    connection.request_line = line.decode()
                    self.requests.append(connection.request_line)
                if await self._passes(connection, self._dropped_requests):
                    to_rig.write(data)

    async def _carry_answers(self, from_rig, connection):
        with suppress(OSError):
            while data := await from_rig.read(2**16):
                if await self._passes(connection, self._dropped_answers):
                    connection.tablet.write(data)
        if not connection.is_dead:
            connection.tablet.close()

    async def _passes(self, connection, dropped):
        connection.is_dead |= _names(dropped, connection)
        while _names(self._stalled, connection):
            await asyncio.sleep(0.02)
        return not connection.is_dead


def _names(words, connection):
    return words is not None and words in connection.request_line


def _reset(writer):
    with suppress(OSError):
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    writer.transport.abort()
