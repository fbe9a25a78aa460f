"""The least of a window manager, which also types and points: Xlib and XTEST, through ctypes.

Starting xdotool for each action would take longer than Weft does to carry it out.
"""

import ctypes
import select
import struct
from ctypes import byref, c_char_p, c_int, c_uint, c_ulong, c_void_p

MAP_REQUEST, CONFIGURE_REQUEST, DESTROY_NOTIFY, UNMAP_NOTIFY, CLIENT_MESSAGE = 20, 23, 17, 18, 33
SUBSTRUCTURE_NOTIFY_AND_REDIRECT = 3 << 19
REVERT_TO_POINTER_ROOT = 1
EVENT_BYTES = 192
# Where windows go. A cramped one may overflow, and GTK 4.8 cannot open a popover off the screen.
MARGIN = 300
# Each event starts with its type, serial, whether a client sent it, the display and a window.
HEAD = "iLiPL"

x11 = ctypes.CDLL("libX11.so.6")
xtest = ctypes.CDLL("libXtst.so.6")
x11.XOpenDisplay.restype = c_void_p
for function in (x11.XDefaultRootWindow, x11.XInternAtom, x11.XStringToKeysym):
    function.restype = c_ulong
# A window may be gone by the time that a request about it arrives.
ignore_error = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda display, error: 0)


class Manager:
    """Shows each new window whose title `admits` accepts. The others are closed unseen."""

    def __init__(self, admits=lambda title: True):
        self.admits = admits
        self.display = c_void_p(x11.XOpenDisplay(None))
        self.root = c_ulong(x11.XDefaultRootWindow(self.display))
        self.windows = []  # the last has the keyboard
        self.refused = set()
        self.pings = self.pongs = 0
        x11.XSetErrorHandler(ignore_error)
        x11.XSelectInput(self.display, self.root, ctypes.c_long(SUBSTRUCTURE_NOTIFY_AND_REDIRECT))
        x11.XSync(self.display, False)

    def leave(self):
        x11.XCloseDisplay(self.display)

    def title(self, window):
        name = c_char_p()
        unused = [byref(c_ulong()) for _ in range(4)]
        x11.XGetWindowProperty(self.display, c_ulong(window), self._atom("_NET_WM_NAME"),
                               c_ulong(0), c_ulong(256), False, c_ulong(0), *unused, byref(name))
        title = (name.value or b"").decode(errors="replace")
        x11.XFree(name)
        return title

    def key(self, chord):
        """Such as "ctrl+z"."""
        names = [{"ctrl": "Control_L", "shift": "Shift_L", "alt": "Alt_L"}.get(name, name)
                 for name in chord.split("+")]
        for name in names:
            self.hold(name, True)
        for name in reversed(names):
            self.hold(name, False)

    def hold(self, name, down):
        code = x11.XKeysymToKeycode(self.display, c_ulong(x11.XStringToKeysym(name.encode())))
        xtest.XTestFakeKeyEvent(self.display, code & 0xff, down, c_ulong(0))

    def point(self, x, y):
        xtest.XTestFakeMotionEvent(self.display, -1, MARGIN + x, MARGIN + y, c_ulong(0))

    def button(self, number, *states):
        for down in states or (True, False):
            xtest.XTestFakeButtonEvent(self.display, number, down, c_ulong(0))

    def size(self, window):
        width, height = c_uint(1), c_uint(1)
        x11.XGetGeometry(self.display, c_ulong(window), byref(c_ulong()), byref(c_int()),
                         byref(c_int()), byref(width), byref(height), byref(c_uint()),
                         byref(c_uint()))
        return width.value, height.value

    def resize(self, window, width, height):
        x11.XResizeWindow(self.display, c_ulong(window), width, height)

    def close(self, window):
        self._send(window, "WM_DELETE_WINDOW")

    def ping(self):
        """`pongs` reaches `pings` once the first window has taken all that was sent so far."""
        self.pings += 1
        self._send(self.windows[0], "_NET_WM_PING", self.pings)

    def serve(self, seconds=0.05):
        """Answers what has come, or comes within `seconds`."""
        event = ctypes.create_string_buffer(EVENT_BYTES)
        if not x11.XPending(self.display):
            select.select([x11.XConnectionNumber(self.display)], [], [], seconds)
        while x11.XPending(self.display):
            x11.XNextEvent(self.display, event)
            self._handle(event.raw)

    def _handle(self, event):
        kind, *_, window = struct.unpack_from(HEAD + "L", event)
        if kind == CLIENT_MESSAGE:
            protocol, number = struct.unpack_from(HEAD + "Lill", event)[-2:]
            if protocol == self._atom("_NET_WM_PING").value:
                self.pongs = number
        elif kind == CONFIGURE_REQUEST:
            self.resize(window, *struct.unpack_from(HEAD + "Liiii", event)[-2:])
        elif kind == MAP_REQUEST and window in (*self.windows, *self.refused):
            pass
        elif kind == MAP_REQUEST and self.admits(self.title(window)):
            x11.XMoveWindow(self.display, c_ulong(window), MARGIN, MARGIN)
            x11.XMapRaised(self.display, c_ulong(window))
            self.windows.append(window)
            self._focus()
        elif kind == MAP_REQUEST:
            self.refused.add(window)
            self.close(window)
        elif kind in (UNMAP_NOTIFY, DESTROY_NOTIFY):
            self.refused.discard(window)
            if window in self.windows:
                self.windows.remove(window)
                self._focus()

    def _focus(self):
        if self.windows:
            x11.XSetInputFocus(self.display, c_ulong(self.windows[-1]), REVERT_TO_POINTER_ROOT,
                               c_ulong(0))

    def _atom(self, name):
        return c_ulong(x11.XInternAtom(self.display, name.encode(), False))

    def _send(self, window, protocol, number=0):
        event = struct.pack(HEAD + "Lilll", CLIENT_MESSAGE, 0, True, 0, window,
                            self._atom("WM_PROTOCOLS").value, 32, self._atom(protocol).value,
                            number, window)
        x11.XSendEvent(self.display, c_ulong(window), False, c_ulong(0),
                       event.ljust(EVENT_BYTES, b"\0"))
        x11.XFlush(self.display)
