import email
import mailbox
from email import policy
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.containers.opening import open_file
from coref_ext.errors import DataWarning, InputError
from tests.containers.support import SHE, blocks, written

WORDS = ["she", "She", "José’s", "won", "=", "=3D", "\nFrom here", "\n", "\n\n.", "--", "x" * 70]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(lambda words: " ".join(words) + "\n")
SENDER = b"From: =?utf-8?q?Alvarez=2C_Jos=C3=A9?= <j@example.com>\nSubject:  she\n\tlost\n"


@st.composite
def messages(draw):
    message = EmailMessage()
    message["From"], message["Subject"] = "José Alvarez <j@example.com>", "Zoë said she lost " * 6

    def spelling():
        charset = draw(st.sampled_from(["utf-8", "windows-1252"]))
        return {"charset": charset, "cte": draw(st.sampled_from(["quoted-printable", "base64", "8bit"]))}

    message.set_content(draw(TEXTS), **spelling())
    if draw(st.booleans()):
        message.add_alternative(f"<p>{draw(TEXTS)}</p>", subtype="html", **spelling())
    if draw(st.booleans()):
        message.add_attachment("Mara said she won.", filename="notes.txt")
        message.add_attachment(bytes(range(256)), "image", "png", filename="a.png")
    for number, part in enumerate(message.walk()):
        if part.is_multipart():
            part.set_boundary(f"=_{number}")
    return message


def parsed(content):
    return email.message_from_bytes(content, policy=policy.default)


def assert_only_bodies_changed(before, after):
    for old, new in zip(parsed(before).walk(), parsed(after).walk(), strict=True):
        assert (list(new.raw_items()), new.defects) == (list(old.raw_items()), [])
        if old.is_attachment():
            assert new.get_payload() == old.get_payload()
        elif not old.is_multipart():
            assert new.get_content().replace(">From", "From") == SHE.sub("Zoë", old.get_content()).replace(
                ">From", "From"
            )


@settings(max_examples=40)
@given(messages(), st.sampled_from([policy.default, policy.SMTP]))
def test_a_message_keeps_its_headers_and_attachments(message, spelling):
    file = open_file(content := message.as_bytes(policy=spelling), "a.eml")
    assert written(file) == content
    assert_only_bodies_changed(content, after := written(file, "Zoë"))
    assert after.count(b"\r\n") in (0, after.count(b"\n"))


@settings(max_examples=15)
@given(st.lists(messages(), max_size=3))
def test_a_mailbox_keeps_its_messages(tmp_path_factory, messages):
    folder = tmp_path_factory.mktemp("mail")
    box = mailbox.mbox(folder / "in.mbox")
    for message in messages:
        box.add(b"From j@example.com Mon Jan  4 10:00:00 2021\n" + message.as_bytes())
    box.flush()
    file = open_file(folder / "in.mbox")
    assert written(file) == (folder / "in.mbox").read_bytes()
    (folder / "out.mbox").write_bytes(written(file, "Zoë"))
    after = mailbox.mbox(folder / "out.mbox")
    assert len(after) == len(messages)
    for key in range(len(messages)):
        assert_only_bodies_changed(box.get_bytes(key), after.get_bytes(key))
    box.close()
    after.close()


@pytest.mark.parametrize(
    ("type", "body"),
    [
        ("plain", "I won.\n\nOn Mon, 4 Mar 2019 at 9:12, Tom Ruiz <t@example.com> wrote:\n> I lost.\n"),
        ("plain", "I won.\n\n-----Original Message-----\nFrom: Ruiz, Tom\nSent: Monday\nSubject: x\n\nI lost.\n"),
        (
            "html",  # Gmail
            '<div>I won.</div><div class="gmail_quote"><div>On Mon, 4 Mar 2019 at 9:12, Tom Ruiz &lt;<a href="x">'
            "t@example.com</a>&gt; wrote:<br></div><blockquote><ul><li>I lost.</li></ul></blockquote></div>",
        ),
        (
            "html",  # Outlook
            "<p>I won.</p><hr><p><b>From:</b> Tom Ruiz &lt;t@example.com&gt;<br><b>Sent:</b> Monday<br>"
            "<b>Subject:</b> x</p><p>I lost.</p>",
        ),
        (
            "html",  # Apple Mail
            "I won.<blockquote><div>On 4 Mar 2019, at 09:12, Tom Ruiz wrote:</div><br><div>I lost.</div></blockquote>",
        ),
        (
            "html",  # Thunderbird
            "<p>I won.</p>-------- Forwarded Message --------<table><tr><th>Subject: </th><td>x</td></tr>"
            "<tr><th>From: </th><td>Tom Ruiz &lt;t@example.com&gt;</td></tr></table><br><p>I lost.</p>",
        ),
    ],
)
def test_each_message_in_a_reply_has_its_own_writer(type, body):
    (part,) = open_file(SENDER + f"Content-Type: text/{type}\n\n{body}".encode(), "a.eml").parts()
    assert [block[1:] for block in blocks(part)] == [("José Alvarez", "I won."), ("Tom Ruiz", "I lost.")]


def test_what_is_only_quoted_is_not_the_senders():
    (part,) = open_file(SENDER + b"\n> I lost.\n", "a.eml").parts()
    assert blocks(part) == [("quote", None, "I lost.")]


def test_a_forwarded_message_is_its_own_senders():
    inner, outer = parsed(b"From: t@example.com (Tom Ruiz)\n\nI lost.\n"), parsed(SENDER + b"\nI won.\n")
    outer.set_content("I won.")
    outer.add_alternative("<p>I won.</p>", subtype="html")
    outer.add_attachment(inner, disposition="inline")
    parts = list(open_file(outer.as_bytes(), "a.eml").parts())
    assert [(part.place, part.is_copy, blocks(part)[0][1]) for part in parts] == [
        ("message 1", False, "José Alvarez"),
        ("message 1 html", True, "José Alvarez"),
        ("message 1 part 2", False, "Tom Ruiz"),
    ]


@pytest.mark.parametrize(
    "headers", [b"", b"Content-Type: text/plain;\n charset=us-ascii; format=flowed\nContent-Transfer-Encoding: 7bit\n"]
)
def test_a_name_that_the_charset_lacks_changes_the_charset(headers):
    after = written(open_file(SENDER + headers + b"\nThen she won.\n", "a.eml"), "Łucja")
    assert (after.isascii(), after.startswith(SENDER), b"flowed" in after) == (True, True, bool(headers))
    assert parsed(after).get_content() == "Then Łucja won.\n"


@pytest.mark.parametrize(
    ("label", "encoding"), [("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("x-none", "utf-8"), ("utf-8", "cp1252")]
)
def test_a_wrong_charset_is_seen_through(label, encoding):
    text = "Zoë’s café is where she won the race.\n"
    content = SENDER + f"Content-Type: text/plain; charset={label}\n\n{text}".encode(encoding)
    assert next(open_file(content, "a.eml").parts()).text == text
    assert written(open_file(content, "a.eml"), "Zoë").endswith(text.replace("she", "Zoë").encode(encoding))


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b"Content-Transfer-Encoding: base64\n\nc2hl!!\n", "base64 is damaged"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nshe\n", "cut short"),
        (b"Content-Type: multipart/encrypted; boundary=b\n\n--b--\n", "encrypted"),
        (b"Content-Type: message/rfc822\n\n" * 100, "nested deeper"),
    ],
    ids=range(4),
)
def test_a_bad_message_is_refused_alone_and_left_in_a_mailbox(rest, cause):
    with pytest.raises(InputError, match=cause):
        open_file(SENDER + rest, "a.eml")
    box = b"From a\n" + SENDER + rest + b"\nFrom b\n" + SENDER + b"Content-Length: %d\n\nThen %s won.\n\n"
    with pytest.warns(DataWarning, match=f"a.mbox: message 1 is left as it is: .*{cause}"):
        assert written(open_file(box % (14, b"she"), "a.mbox"), "Mara") == box % (15, b"Mara")


def test_a_signed_message_is_read_but_not_edited():
    content = SENDER + b"Content-Type: multipart/signed; boundary=b\n\n--b\n\nThen she won.\n--b--\n"
    with pytest.warns(DataWarning, match="break its signature"):
        (part,) = open_file(content, "a.eml").parts()
    assert [(piece.text, piece.is_fixed) for run in part.runs for piece in run.pieces] == [("Then she won.", True)]


@pytest.mark.parametrize("name", ["a.eml", "a.mbox"])
def test_what_is_not_mail_is_refused(name):
    with pytest.raises(InputError, match=r"this is not (a )?mail"):
        open_file(b"Mara said she won.", name)
