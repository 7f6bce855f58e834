"""Runs a program on a pseudo-terminal, and keeps the text of its screen."""

import codecs
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

WIDTH, HEIGHT = 160, 50
TOKEN = re.compile(r"\x1b\[([?\d;]*)([@-~])|\x1b[()].|\x1b([^\[()])|([^\x1b])", re.DOTALL)


class Screen:
    """As much of a VT100 as ncurses uses."""

    def __init__(self) -> None:
        self.rows = [[" "] * WIDTH for _ in range(HEIGHT)]
        self.y = self.x = self.top = 0
        self.bottom = HEIGHT - 1
        self.pending = ""

    def text(self) -> str:
        return "\n".join("".join(row) for row in self.rows)

    def feed(self, text: str) -> None:
        text, at = self.pending + text, 0
        while token := TOKEN.match(text, at):
            at = token.end()
            if token[2] and "?" not in token[1]:
                self.control(token[2], [int(number or 0) for number in f"{token[1]};".split(";")])
            elif token[3] == "M":
                self.feed_line(-1)
            elif token[4]:
                self.put(token[4])
        self.pending = text[at:]

    def feed_line(self, direction: int) -> None:
        if self.y != (self.bottom if direction > 0 else self.top):
            self.y = min(max(self.y + direction, 0), HEIGHT - 1)
            return
        del self.rows[self.top if direction > 0 else self.bottom]
        self.rows.insert(self.y, [" "] * WIDTH)

    def put(self, character: str) -> None:
        if character == "\n":
            self.feed_line(1)
        elif character in "\r\b\t":
            self.x = {"\r": 0, "\b": min(self.x, WIDTH - 1) - 1, "\t": self.x // 8 * 8 + 8}[character]
        elif character >= " ":
            if self.x >= WIDTH:
                self.x = 0
                self.feed_line(1)
            self.rows[self.y][self.x] = character
            self.x += 1

    def control(self, final: str, numbers: list[int]) -> None:
        first, second = max(numbers[0], 1), max(numbers[1], 1)
        if final == "H":
            self.y, self.x = first - 1, second - 1
        elif final == "r":
            self.top, self.bottom = first - 1, second - 1
        elif final in "ABCD":
            self.y += first * ((final == "B") - (final == "A"))
            self.x += first * ((final == "C") - (final == "D"))
        elif final in "JK":
            start, end = (0, min(self.x + 1, WIDTH)) if numbers[0] else (self.x, WIDTH)
            self.rows[self.y][start:end] = " " * (end - start)
            for y in range(self.y + 1, HEIGHT if final == "J" else 0):
                self.rows[y] = [" "] * WIDTH


class Terminal:
    def __init__(self, command: list[str], environment: dict[str, str], patience: float = 600) -> None:
        self.patience = patience
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", HEIGHT, WIDTH, 0, 0))
        environment = environment | {"TERM": "vt100", "LANG": "C.UTF-8", "LINES": str(HEIGHT), "COLUMNS": str(WIDTH)}
        self.process = subprocess.Popen(command, env=environment, stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)
        self.screen = Screen()
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.heard = time.perf_counter()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def listen(self, seconds: float) -> None:
        """A paint is taken in whole before it is parsed, so that parsing does not count in its time."""
        output = b""
        while select.select([self.master], [], [], 0.001 if output else seconds)[0]:
            output += os.read(self.master, 1 << 16)
            self.heard = time.perf_counter()
        self.screen.feed(self.decoder.decode(output))

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.screen.text())

    def time(self, keys: str, pattern: str) -> float:
        """Types the keys, and gives the seconds until the screen matches."""
        start = self.heard = time.perf_counter()
        os.write(self.master, keys.encode())
        while not self.find(pattern):
            if time.perf_counter() > start + self.patience:
                raise TimeoutError(f"the screen never matched {pattern}:\n{self.screen.text()}")
            self.listen(1)
        return self.heard - start

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.listen(left)

    def cpu_seconds(self) -> float:
        """Of the threads that it has now."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
