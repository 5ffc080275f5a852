"""One language for the product's words and for Qt's own buttons and dialogs."""

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtWidgets import QApplication

from cropyield_desktop.runtime.messages import choose_language


def apply_language(code: str) -> None:
    """Speak it in every widget that is made from now on."""
    choose_language(code)
    # Numbers are typed with a decimal point everywhere in the product, whatever the system's region.
    QLocale.setDefault(QLocale(code))
    application = QApplication.instance()
    assert application
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if translator.load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        application.installTranslator(translator)
