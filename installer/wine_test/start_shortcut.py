"""Run a shortcut's own command as the Start menu does, and drive its window: start_shortcut.py SHORTCUT FOLDER

The exit status is the window's. See drive_window.py for what the folder holds.
"""

import ctypes
import os
import subprocess
import sys
import uuid
from typing import Any

assert sys.platform == "win32"

# From the Windows SDK's shobjidl.h and objidl.h: class and interface ids, and each method's place in its interface.
SHELL_LINK_CLASS = uuid.UUID("00021401-0000-0000-c000-000000000046")
SHELL_LINK_INTERFACE = uuid.UUID("000214f9-0000-0000-c000-000000000046")
PERSIST_FILE_INTERFACE = uuid.UUID("0000010b-0000-0000-c000-000000000046")
QUERY_INTERFACE = 0
GET_ID_LIST = 4
GET_ARGUMENTS = 10
LOAD = 5
IN_THIS_PROCESS = 1
READ_ONLY = 0
MAX_PATH = 260


def call_method(instance: ctypes.c_void_p, place: int, *arguments: Any) -> None:
    """Call a method of a COM object, and raise if it fails."""
    methods = ctypes.cast(instance, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p))).contents
    # On 64-bit Windows, each of these arguments passes as a pointer would.
    signature = ctypes.WINFUNCTYPE(ctypes.HRESULT, ctypes.c_void_p, *[ctypes.c_void_p] * len(arguments))
    signature(methods[place])(instance, *arguments)


def command_of(shortcut: str) -> str:
    """The command line of a .lnk file: its target and its arguments."""
    ole = ctypes.oledll.ole32
    ole.CoInitialize(None)
    link = ctypes.c_void_p()
    ole.CoCreateInstance(
        SHELL_LINK_CLASS.bytes_le, None, IN_THIS_PROCESS, SHELL_LINK_INTERFACE.bytes_le, ctypes.byref(link)
    )
    file = ctypes.c_void_p()
    call_method(link, QUERY_INTERFACE, PERSIST_FILE_INTERFACE.bytes_le, ctypes.byref(file))
    call_method(file, LOAD, shortcut, READ_ONLY)

    # By its id list, because Wine keeps the plain path in the local code page, which has no Chinese.
    target_id = ctypes.c_void_p()
    call_method(link, GET_ID_LIST, ctypes.byref(target_id))
    target = ctypes.create_unicode_buffer(MAX_PATH)
    ctypes.windll.shell32.SHGetPathFromIDListW(target_id, target)

    arguments = ctypes.create_unicode_buffer(MAX_PATH)
    call_method(link, GET_ARGUMENTS, arguments, MAX_PATH)
    return f'"{target.value}" {arguments.value}'


def main() -> None:
    """Start the command with no console and no standard handles, and wait for it."""
    shortcut, folder = sys.argv[1:]
    command = command_of(shortcut)
    print(f"The shortcut runs: {command}", flush=True)
    status = subprocess.call(
        command,
        env=os.environ | {"WINE_TEST_FOLDER": folder, "WINE_TEST_DRIVE_WINDOW": "1"},
        creationflags=subprocess.DETACHED_PROCESS,
        startupinfo=subprocess.STARTUPINFO(dwFlags=subprocess.STARTF_USESTDHANDLES),
    )
    sys.exit(status)


if __name__ == "__main__":
    main()
