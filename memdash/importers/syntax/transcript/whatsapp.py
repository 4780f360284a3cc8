"""What WhatsApp itself writes into an exported chat, in its commonest languages."""

import re

from memdash.conversation.receipt import DELETED, MEDIA, NO_TEXT, NOTICES, Notes

_OMITTED = (
    r"omitted|not included|weggelassen|ausgeschlossen|omitid[oa]s?|ocult[oa]|ocultad[oa]|omis|omise"
    r"|absente?|omess[aoi]|weggelaten|dahil edilmedi|отсутствует"
)
_KINDS = (
    r"image|video|vídeo|vidéo|audio|áudio|sticker|gif|document[o]?|dokument|contact card|video note"
    r"|bild|imagen|imagem|figurinha|immagine|afbeelding|kontaktkarte|view once \w+"
)
_ATTACHED = (
    r"file attached|Datei angehängt|archivo adjunto|arquivo anexado|fichier joint|file allegato"
    r"|bestand bijgevoegd|dosya ekli|файл добавлен"
)
_FILE = r"(?:^[^\n]{1,200}\.\w{2,4}(?: • [^\n<]{1,30}?)? )?"
_MEDIA = re.compile(
    rf"\A<(?:[^<>=\n]{{0,30}}(?:{_OMITTED}|m[eéí]d[iy]|медиа|файл|وسائط|媒体|媒體)[^<>=\n]{{0,30}})>$"
    rf"|\A[^\n]{{1,200}}\.\w{{2,5}} \((?:{_ATTACHED})\)$"
    r"|\A[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()\n]+\)$"
    rf"|{_FILE}<[^<>:\n]{{3,20}}: \d{{8}}-[^<>\n]+>"
    rf"|{_FILE}\b(?:{_KINDS}) (?:{_OMITTED})\Z|\Anull\Z",
    re.I | re.M,
)
_EDITED = re.compile(
    r"<[^<>\n]{0,40}(?:edited|bearbeitet|editó|editad[oa]|modifié|modificato|bewerkt|düzenlendi"
    r"|изменено|отредактировано)[^<>\n]{0,20}>$",
    re.I,
)
_DELETED = re.compile(
    r"(?:this message was deleted(?: by admin.{0,60})?|you deleted this message(?: as admin)?"
    r"|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|se eliminó este mensaje"
    r"|eliminaste este mensaje|este mensaje fue eliminado|ce message a été supprimé"
    r"|vous avez supprimé ce message|(?:es[st]a )?mensagem (?:foi )?apagada"
    r"|você apagou es[st]a mensagem|questo messaggio è stato eliminato"
    r"|hai eliminato questo messaggio|dit bericht is verwijderd|bu mesaj silindi"
    r"|данное сообщение удалено)\.?",
    re.I,
)
# A paste may have lost the invisible mark that iOS puts before its own words.
_NOTICE = re.compile(
    r"messages (?:and calls|to this (?:chat|group)).{0,40}end-to-end encrypt.*"
    r"|missed (?:group )?(?:voice|video) call(?:[.,].{0,30})?|waiting for this message.{0,40}",
    re.I,
)
_WORTH_KEEPING = re.compile(r"@|\w+:\s")  # a mention, a poll or a place


def spoken_text(text: str, first_line: str, notes: Notes) -> str:
    """What the sender wrote, without WhatsApp's markers, which are counted in `notes`.
    `first_line` is the message's line as exported, with its invisible marks."""
    text = _EDITED.sub("", text).strip()
    if _DELETED.fullmatch(text):
        notes.leave_out(DELETED)
        return ""
    text, media = _MEDIA.subn("", text)
    notes.leave_out(MEDIA, media)
    marked = first_line.partition(": ")[2].startswith("\u200e")
    if not media and (_NOTICE.fullmatch(text) or (marked and not _WORTH_KEEPING.match(text))):
        notes.leave_out(NOTICES)
        return ""
    if not (text or media):
        notes.leave_out(NO_TEXT)
    return text.strip()
