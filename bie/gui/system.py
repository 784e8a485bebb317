"""Whether this machine can show a window, found out before Qt aborts over it."""

import ctypes
import os
import shutil
import subprocess
import sys

from bie.core.errors import BieError

# Library: the packages that hold it on Debian or Ubuntu, and on Fedora.
_ALWAYS = {
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
}
_ON_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
_WITHOUT = "To fit without a window, use `bie run`, as in: bie run segment --set data.file=IMAGE"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_command(on_screen: bool) -> list[str]:
    """The command that installs the system libraries that Qt lacks. Empty if it lacks none."""
    if sys.platform != "linux":
        return []
    needed = _ALWAYS | (_ON_X11 if on_screen else {})
    missing = [packages for library, packages in needed.items() if not _loads(library)]
    if not missing:
        return []
    if shutil.which("dnf"):
        return ["dnf", "install", "-y", *(fedora for _, fedora in missing)]
    return ["apt-get", "install", "-y", *(debian for debian, _ in missing)]


def _lacking(command: list[str]) -> BieError:
    return BieError(f"Qt needs system libraries. Install them with:\n  sudo {' '.join(command)}")


def install_libraries(on_screen: bool) -> None:
    """Install what Qt lacks if that needs no password. Otherwise say how."""
    if not (command := install_command(on_screen)):
        return
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if all(shutil.which(program) for program in [*as_root[:1], command[0]]):
        if command[0] == "apt-get":
            subprocess.run([*as_root, "apt-get", "update", "-qq"], check=False)
        subprocess.run([*as_root, *command], check=False)
    if command := install_command(on_screen):
        raise _lacking(command)


def require_display() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux":
        return
    on_x11 = platform in ("", "xcb") and not os.environ.get("WAYLAND_DISPLAY")
    if on_x11 and not os.environ.get("DISPLAY"):
        raise BieError(f"There is no display to open the window on. {_WITHOUT}")
    if command := install_command(on_x11):
        raise _lacking(command)
    if on_x11 and not _x_server_answers():
        raise BieError(f"The display {os.environ['DISPLAY']} does not answer. {_WITHOUT}")


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


if __name__ == "__main__":
    try:
        install_libraries(on_screen="--on-screen" in sys.argv)
    except BieError as error:
        sys.exit(str(error))
