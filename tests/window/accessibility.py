"""Reads a program's widgets from the accessibility bus.

libatspi waits for each answer before it asks again, which on a busy machine takes seconds for one
window. Here all questions about a level of the tree are sent at once.
"""

import os
import re

import gi

gi.require_version("Atspi", "2.0")

from gi.repository import Atspi, Gio, GLib  # noqa: E402

PREFIX = "org.a11y.atspi."
ROOT = "/org/a11y/atspi/accessible/root"
WINDOW_COORDINATES = 1
TIMEOUT_MS = 60000
CONTEXT = GLib.MainContext.default()


def _connect(address):
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION, None, None)


def _call(connection, owner, path, method, arguments=None):
    return connection.call_sync(owner, path, *method.rsplit(".", 1), arguments, None, 0,
                                TIMEOUT_MS, None).unpack()


def _property(name):
    return ("org.freedesktop.DBus.Properties.Get",
            GLib.Variant("(ss)", (PREFIX + "Accessible", name)))


class Node:
    """A widget. `name` is as it was when it was found; the rest is None once the widget is gone."""

    def __init__(self, bus, owner, path, parent=None):
        self.bus, self.owner, self.path, self.parent = bus, owner, path, parent
        self.name = ""
        self.children = []

    def __iter__(self):
        return iter(self.children)

    def _ask(self, method, arguments=None):
        try:
            return _call(self.bus.connection, self.owner, self.path, method, arguments)[0]
        except GLib.Error:
            return None

    @property
    def description(self):
        return self._ask(*_property("Description"))

    @property
    def role(self):
        return Atspi.role_get_name(Atspi.Role(self._ask(PREFIX + "Accessible.GetRole") or 0))

    @property
    def text(self):
        return self._ask(PREFIX + "Text.GetText", GLib.Variant("(ii)", (0, -1)))

    @property
    def box(self):
        return self._ask(PREFIX + "Component.GetExtents",
                         GLib.Variant("(u)", (WINDOW_COORDINATES,)))

    def press(self):
        return self._ask(PREFIX + "Action.DoAction", GLib.Variant("(i)", (0,)))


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

    def _ask_all(self, nodes, method, arguments=None):
        """For each node, its answer as a GVariant; None if it gave none."""
        answers = {}
        interface, member = method.rsplit(".", 1)

        def on_answer(connection, result, node):
            try:
                answers[node] = connection.call_finish(result).get_child_value(0)
            except GLib.Error:
                answers[node] = None

        for node in nodes:
            self.connection.call(node.owner, node.path, interface, member, arguments, None, 0,
                                 TIMEOUT_MS, None, on_answer, node)
        while len(answers) < len(nodes):
            CONTEXT.iteration(True)
        return [answers[node] for node in nodes]

    def read_tree(self, root):
        """The nodes below `root`, depth first. Some may be missed while the window changes."""
        level, seen = [root], set()
        while level:
            for node, children in zip(level,
                                      self._ask_all(level, PREFIX + "Accessible.GetChildren")):
                # GVariant.unpack() would take longer than all the rest.
                paths = [] if children is None else re.findall("'(/.*?)'", children.print_(False))
                node.children = [Node(self, root.owner, path, node) for path in paths
                                 if path not in seen and not seen.add(path)]
            level = [child for node in level for child in node]

        def descend(node):
            for child in node:
                yield child
                yield from descend(child)
        nodes = list(descend(root))
        for node, name in zip(nodes, self._ask_all(nodes, *_property("Name"))):
            node.name = "" if name is None else name.get_variant().get_string()
        return nodes
