"""Stands in for HTCondor's tools, with replies recorded by tests/live/real_pool.py.

stand_in.py FOLDER            makes a pool there, whose bin/ has the tools
stand_in.py FOLDER TOOL ...   is one of them

The negotiator and the schedd are on this host, and the startd is on another. FOLDER/fault may hold
"ACTION N REGEX": the Nth call that matches (every one if N is 0) does ACTION. FOLDER/round may hold a
number: each gives the ads new jobs, times and counts.
"""

import os
import re
import resource
import sys

TOOLS = [f"condor_{name}" for name in ("status", "q", "history", "userprio", "config_val", "reconfig", "drain")]
HOME = "/pool/cm.example.org"
STATEMENT = r"(?m)^(?:# from (.*)|if \$\(Is(\w+)\)|(endif)|([\w.]+) *(?:= ?(.*)|@=(\w+)\n((?:.*\n)*?)@\6))$"


def read(path):
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read()


def write(path, text, mode="w"):
    with open(path, mode, encoding="utf-8", errors="surrogateescape") as file:
        file.write(text)


def make(folder):
    import tarfile

    for part in ("bin", "config.d", "before", "after", "rest"):
        os.makedirs(f"{folder}/{part}")
    with tarfile.open(os.path.join(os.path.dirname(__file__), "data", "replies.tar.xz")) as archive:
        for member in archive:
            write(f"{folder}/{member.name}", archive.extractfile(member).read().decode().replace(HOME, folder))
    write(f"{folder}/groups.map", "* ann a\n* bob b\n")
    write(f"{folder}/phase", "before")
    write(f"{folder}/before/history.ads", "")
    for daemon in ("negotiator", "schedd", "startd"):
        write(f"{folder}/{daemon}.running", read(f"{folder}/before/{daemon}.conf"))
    for tool in TOOLS:
        command = f"'{sys.executable}' -BS '{os.path.abspath(__file__)}' '{folder}' {tool}"
        write(f"{folder}/bin/{tool}", f'#!/bin/sh\nexec {command} "$@"\n')
        os.chmod(f"{folder}/bin/{tool}", 0o755)


def macros(text, daemon):
    """{lower-case name: (name, value, file)}"""
    found, origin, skipping = {}, None, False
    for source, test, end, name, value, _, block in re.findall(STATEMENT, text):
        origin = source or origin
        skipping = test.lower() != daemon if test else skipping and not end
        if name and not skipping:
            found[name.lower()] = (name, (value or block).strip(), origin)
    return found


def summary(text, daemon):
    lines = [f"# {daemon} $CondorVersion: 25.7.2 $"]
    for name, value, origin in macros(text, daemon).values():
        lines += [f"# from {origin}", f"{name} @=end\n{value}\n@end" if "\n" in value else f"{name} = {value}"]
    return "\n".join(lines) + "\n"


def churned(text, number):
    def shifted(pattern, step):
        return re.sub(pattern, lambda found: f"{found[1]}{int(found[2]) + number * step}", text)

    text = shifted(r'(?m)(^ClusterId = |^JobId = "|^GlobalJobId = "[^#]*#)(\d+)', 10)
    text = shifted(r"(= |#)(1\d{9})\b", 60)
    text = shifted(r"(?m)(^IdleJobs = |^ImageSize = )(\d+)", 1)
    text = text.replace("TARGET.Disk >= RequestDisk", f"TARGET.Disk >= RequestDisk - {number}")
    return text.replace('Project = "', f'JobBatchName = "run {number}"\nProject = "{number} ')


class Tool:
    def __init__(self, folder, words):
        self.folder, self.words = folder, words
        self.round = int(read(f"{folder}/round")) if os.path.exists(f"{folder}/round") else 0
        self.phase = "after" if self.round % 2 else read(f"{folder}/phase")

    def after(self, option, distance=1):
        return self.words[self.words.index(option) + distance] if option in self.words else None

    def ads(self, name):
        text, wanted = read(f"{self.folder}/{self.phase}/{name}.ads"), self.after("-attributes")
        text = churned(text, self.round) if self.round else text
        keep = {"", *(wanted or "").lower().split(",")}
        return "\n".join(line for line in text.split("\n") if not wanted or line.split(" ")[0].lower() in keep)

    def on_disk(self, daemon):
        names = sorted(name for name in os.listdir(f"{self.folder}/config.d") if name.endswith(".conf"))
        paths = [f"{self.folder}/config.d/{name}" for name in names if daemon != "startd"]
        paths += [f"{self.folder}/{name}" for name in os.listdir(self.folder) if name.startswith(f".config.{daemon}")]
        return read(f"{self.folder}/before/{daemon}.conf") + "".join(f"\n# from {p}\n{read(p)}" for p in paths)

    def condor_status(self):
        kinds = {"-schedd": "schedds", "-negotiator": "negotiator", "-submitters": "submitters"}
        return self.ads(next((name for option, name in kinds.items() if option in self.words), "slots"))

    def condor_q(self):
        return self.ads("jobs")

    def condor_history(self):
        return self.ads("history")

    def condor_userprio(self):
        if "-setfactor" not in self.words:
            return self.ads("accounting")
        pattern = rf'(Name = "{re.escape(self.after("-setfactor"))}"\n(?:.+\n)*?PriorityFactor = ).*'
        text = re.sub(pattern, rf"\g<1>{self.after('-setfactor', 2)}", self.ads("accounting"))
        write(f"{self.folder}/{self.phase}/accounting.ads", text)
        return ""

    def condor_drain(self):
        return ""

    def condor_reconfig(self):
        daemon = self.after("-daemon")
        write(f"{self.folder}/{daemon}.running", self.on_disk(daemon))
        return ""

    def set_persistently(self, daemon):
        statement = self.after("-set") or self.after("-unset")
        name = statement.split(" ")[0]
        if name not in ("RANK", "START", "NUM_SLOTS_TYPE_1"):
            sys.exit(f'Attempt to set configuration "{statement}" on {daemon} failed.')
        write(f"{self.folder}/.config.{daemon}.{name}", statement + "\n" if "-set" in self.words else "")
        return ""

    def condor_config_val(self):
        facts = {"FULL_HOSTNAME": "cm.example.org", "LOCAL_CONFIG_DIR": f"/usr/share/condor, {self.folder}/config.d"}
        if self.words[1] in facts:
            return facts[self.words[1]] + "\n"
        local = (self.after("-subsystem") or "").lower()
        daemon = local or self.after("-name", -1)[1:]
        if "-set" in self.words or "-unset" in self.words:
            return self.set_persistently(daemon)
        text = self.on_disk(daemon) if local else read(f"{self.folder}/{daemon}.running")
        if "-summary" in self.words:
            return summary(text, daemon)
        name, value, origin = macros(text, daemon).get(self.words[-1].lower()) or sys.exit("Not defined: that")
        return value + "\n" if "-raw" in self.words else f"{name} = {value}\n # at: {origin}, line 1\n"


def fault_for(folder, line):
    if not os.path.exists(f"{folder}/fault"):
        return None
    action, number, pattern = read(f"{folder}/fault").strip().split(" ", 2)
    if not re.search(pattern, line):
        return None
    write(f"{folder}/fault.count", ".", "a")
    return action if int(number) in (0, len(read(f"{folder}/fault.count"))) else None


def run(folder, words):
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    write(f"{folder}/calls", " ".join(words) + "\n", "a")
    fault = fault_for(folder, " ".join(words))
    if fault == "fail":
        sys.exit("CEDAR:6001:Failed to connect")
    if fault == "hang":
        __import__("time").sleep(600)
    output = "" if fault in ("ignore", "kill-before") else getattr(Tool(folder, words), words[0])()
    if fault in ("kill-before", "kill-after"):
        os.kill(os.getppid(), 9)
        return
    if fault == "move-on":
        write(f"{folder}/phase", "after")
    # It stops at the end of an ad, so only the exit shows that the output is cut short.
    sys.stdout.write(output[: output.find("\n\n") + 2] if fault == "die" else output)
    sys.stdout.flush()
    if fault == "die":
        os.kill(os.getpid(), 9)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        run(sys.argv[1], sys.argv[2:])
    else:
        make(sys.argv[1])
