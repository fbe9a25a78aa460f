"""Reads a program's widgets from the accessibility bus.

libatspi waits for each answer before it asks again, which on a busy machine takes seconds for one
window. Here one question fetches all names, and those about a level of the tree are sent at once.
"""

import ast
import os
import re
import time
from collections import namedtuple

import gi

gi.require_version("Atspi", "2.0")

from gi.repository import Atspi, Gio, GLib  # noqa: E402

PREFIX = "org.a11y.atspi."
ROOT = "/org/a11y/atspi/accessible/root"
CACHE = "/org/a11y/atspi/cache"
WINDOW_COORDINATES = 1
TIMEOUT_MS = 60000
# GTK makes widgets for 200 rows of a table, however few are in sight. This many fill a window.
MAX_ROWS = 30
# A button looks pressed for this many seconds before it acts.
BUTTON_DELAY = 0.25
CONTEXT = GLib.MainContext.default()

# Answers are read from their printed form: GVariant.unpack() would take longer than all the rest.
REFERENCE = r"\('[^']*', '([^']*)'\)"
STRING = r"""('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")"""
ITEM = re.compile(rf"{REFERENCE}, {REFERENCE}, {REFERENCE}, -?\d+, (-?\d+), \[.*?\], "
                  rf"{STRING}, (\d+), {STRING}")

Item = namedtuple("Item", "name role is_leaf")
UNKNOWN = Item("", 0, False)


def _connect(address):
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION, None, None)


def _call(connection, owner, path, method, arguments=None):
    return connection.call_sync(owner, path, *method.rsplit(".", 1), arguments, None, 0,
                                TIMEOUT_MS, None).unpack()


class Node:
    """A widget. `name` and `role` are as they were found; the rest is None once it is gone."""

    def __init__(self, bus, owner, path, parent=None):
        self.bus, self.owner, self.path, self.parent = bus, owner, path, parent
        self.name, self.role_number = "", 0
        self.children = []

    def __iter__(self):
        return iter(self.children)

    def _ask(self, method, arguments=None):
        try:
            return _call(self.bus.connection, self.owner, self.path, method, arguments)[0]
        except GLib.Error:
            return None

    def _holds_table_rows(self):
        roles = [node._ask(PREFIX + "Accessible.GetRole") for node in (self.parent, self)]
        return roles == [Atspi.Role.TREE_TABLE, Atspi.Role.LIST]

    @property
    def description(self):
        return self._ask("org.freedesktop.DBus.Properties.Get",
                         GLib.Variant("(ss)", (PREFIX + "Accessible", "Description")))

    @property
    def role(self):
        return Atspi.role_get_name(Atspi.Role(self.role_number))

    @property
    def text(self):
        return self._ask(PREFIX + "Text.GetText", GLib.Variant("(ii)", (0, -1)))

    @property
    def box(self):
        return self._ask(PREFIX + "Component.GetExtents",
                         GLib.Variant("(u)", (WINDOW_COORDINATES,)))

    def press(self):
        """Returns when the widget has acted. Weft answers again only after timers that are due."""
        if pressed := self._ask(PREFIX + "Action.DoAction", GLib.Variant("(i)", (0,))):
            time.sleep(BUTTON_DELAY)
            self._ask(PREFIX + "Accessible.GetRole")
        return pressed


class Bus:
    def __init__(self):
        self.session = _connect(os.environ["DBUS_SESSION_BUS_ADDRESS"])
        address, = _call(self.session, "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
        self.connection = _connect(address)

    def find_program(self, pid):
        """The root of its tree, or None if it has not registered yet."""
        programs = Node(self, PREFIX + "Registry", ROOT)._ask(PREFIX + "Accessible.GetChildren")
        daemon = Node(self, "org.freedesktop.DBus", "/org/freedesktop/DBus")
        for owner, path in programs or []:
            if pid == daemon._ask("org.freedesktop.DBus.GetConnectionUnixProcessID",
                                  GLib.Variant("(s)", (owner,))):
                return Node(self, owner, path)
        return None

    def _ask_all(self, owner, paths, method):
        """For each path, its answer as printed; empty if it gave none."""
        answers = {}
        interface, member = method.rsplit(".", 1)

        def on_answer(connection, result, path):
            try:
                answers[path] = connection.call_finish(result).print_(False)
            except GLib.Error:
                answers[path] = ""

        for path in paths:
            self.connection.call(owner, path, PREFIX + interface, member, None, None, 0,
                                 TIMEOUT_MS, None, on_answer, path)
        while len(answers) < len(paths):
            CONTEXT.iteration(True)
        return answers

    def _read_cache(self, owner):
        """An Item for the path of each widget that GTK has told of.

        The parents given there cannot make the tree, since hidden widgets look like the others.
        """
        answer = self._ask_all(owner, [CACHE], "Cache.GetItems")[CACHE]
        return {path: Item(ast.literal_eval(name) if "\\" in name else name[1:-1], int(role),
                           is_leaf=count == "0" and path != ROOT)
                for path, _, _, count, name, role, _ in ITEM.findall(answer)}

    def read_tree(self, root):
        """The nodes below `root`, depth first. Some may be missed while the window changes."""
        items = self._read_cache(root.owner)
        level, seen = [root], set()
        while level:
            level = [node for node in level if not items.get(node.path, UNKNOWN).is_leaf]
            answers = self._ask_all(root.owner, [node.path for node in level],
                                    "Accessible.GetChildren")
            for node in level:
                paths = re.findall(REFERENCE, answers[node.path])
                if len(paths) > MAX_ROWS and node._holds_table_rows():
                    paths = paths[:MAX_ROWS]
                node.children = [Node(self, root.owner, path, node) for path in paths
                                 if path not in seen and not seen.add(path)]
            level = [child for node in level for child in node]
        if not seen <= items.keys():
            items = self._read_cache(root.owner)

        nodes, pending = [], root.children[::-1]
        while pending:
            nodes.append(node := pending.pop())
            node.name, node.role_number, _ = items.get(node.path, UNKNOWN)
            pending += reversed(node.children)
        return nodes
