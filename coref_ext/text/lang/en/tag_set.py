"""The Penn tags and Universal Dependencies relations of GUM. The syntax head's weights depend on their order."""

TAGS = str.split(
    """NN NNS NNP NNPS PRP PRP$ WP WP$ WDT WRB DT PDT CD JJ JJR JJS RB RBR RBS RP VB VBP VBZ VBD VBN VBG MD TO IN CC
    POS EX UH FW GW LS SYM $ , . : HYPH -LRB- -RRB- `` ''"""
)
RELATIONS = str.split(
    """root nsubj nsubj:pass nsubj:outer csubj csubj:pass csubj:outer expl obj iobj obl obl:agent obl:unmarked ccomp
    xcomp advcl advcl:relcl acl acl:relcl appos nmod nmod:poss nmod:desc nmod:unmarked amod advmod nummod det
    det:predet case mark aux aux:pass cop cc cc:preconj conj compound compound:prt flat fixed goeswith vocative
    discourse dislocated parataxis list orphan reparandum punct dep"""
)
