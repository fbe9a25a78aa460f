"""What a user does in the event list, the filter bar, the sidebar and the Export dialog."""

from harness import xdotool

LIST = "Event list"


def click_on(weft, name, role=None, **options):
    """Waits until the widget has stopped moving, as a table's cells do at first."""
    boxes = [None]
    weft.wait(lambda: boxes.append(weft.box(name, role)) or boxes[-1] == boxes[-2], "rest")
    x, y, width, height = boxes[-1]
    weft.click(x + width / 2, y + height / 2, **options)


def choose_from_menu(weft, menu, item):
    click_on(weft, menu, "push button")
    weft.wait(lambda: any(item in node.name and "menu item" in node.role and node.press()
                          for node in weft.nodes()), f"the item {item!r}")


def choose_file(weft, title, path):
    weft.focus_window(title)
    weft.key("ctrl+l")
    weft.type(f"{path}\n")


def click_first_row(weft, **options):
    x, y, _, _ = weft.box(LIST)
    weft.click(x + 30, y + 33, **options)


def enter(weft, expression, key):
    weft.key("ctrl+f")
    weft.type(expression)
    weft.key(key)


def set_filter(weft, expression):
    enter(weft, expression, "ctrl+Return")
    weft.find("Edit filter")


def wait_until_gone(weft, name, role=None):
    weft.wait(lambda: weft.lookup(name, role) is None, f"{name!r} to go")


def add_bookmark(weft, name, note=""):
    weft.key("m")
    weft.type(f"{name}\t{note}")
    weft.key("ctrl+Return")
    weft.find(name, "label")


def read_clipboard(weft, containing):
    """Pastes into the note of a new bookmark, which is then dropped."""
    def pasted():
        weft.key("ctrl+a", "ctrl+v")
        text = weft.find("Bookmark note").text or ""
        return containing in text and text

    weft.key("ctrl+d", "Tab")
    text = weft.wait(pasted, f"{containing!r} on the clipboard")
    weft.key("Escape")
    return text


def open_export(weft):
    weft.key("ctrl+e")
    weft.focus_window("^Export$")
    weft.find("File name")


def finish_export(weft, path):
    wait_until_gone(weft, "File name")
    weft.wait(path.exists, f"{path}")
    xdotool("windowfocus", "--sync", weft.window)
    return path.read_bytes()


def export(weft, path):
    """Exports with the dialog's defaults, and returns the file's bytes."""
    open_export(weft)
    weft.type(f"{path}\n")
    return finish_export(weft, path)
