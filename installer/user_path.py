"""Add a folder to the user's PATH, or remove it: user_path.py add|remove FOLDER

The installer calls this because NSIS cuts strings at 1,024 characters, which would damage a long PATH.
"""

import sys

if sys.platform == "win32":
    import winreg

    action, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            value, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            value = ""
            kind = winreg.REG_EXPAND_SZ
        entries = [entry for entry in value.split(";") if entry and entry.casefold() != folder.casefold()]
        if action == "add":
            entries.append(folder)
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
