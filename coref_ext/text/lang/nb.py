"""Norwegian: Bokmål and Nynorsk."""

from coref_ext.text.lang.word_lists import WordLists, word_set

LISTS = WordLists(
    one_speaker=word_set("jeg eg meg min mi mitt mine"),
    speakers_group=word_set("vi me oss vår vårt våre"),
    listener=word_set("du deg din di ditt dine dere dykk dykkar"),
    third_person=word_set(
        "han ham hans hun ho henne hennes hennar den dens det dets de dei dem deres deira seg sin si sitt sine"
    ),
    connectives=word_set("av etter for fra frå hos hjå i med mellom mot om over på til under uten utan ved og eller &"),
)
