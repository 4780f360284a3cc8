# What each of the reader's signals is worth before any fitting. The fit is drawn towards these
# values and may not change their signs, so a signal that is rare in the data still does its job.
# The fit uses no embeddings, so likeness_shortfall keeps its value.
conflict:
  {bias: -4, subject_left_out: -1.5, subject_brought_in: -1, other_subject: -3, nothing_shared: -1,
   other_code: -3, same_kind: 1, siblings: 1.2, quantities: 1, changes: 1.5, adds: -2,
   old_gives_way: 2, old_leads: -1, new_is_target: 1, same_lead_up: 0.5}
support:
  {bias: 2, cover: 1.5, cover_shortfall: -2, known_unmatched: -1.5, unmatched_guess: -1,
   pair_matched: 0.6, other_speaker: -2, other_name_instead: -4, only_names: -0.7,
   likeness_shortfall: -6, doubt_revision: -2.5, stale_bridge: -3, busy_bridge: -1,
   described_hop: 1, first_line_cover: -1.5, focus_before_last: -0.5, leads_on: 0, leans: 0.5,
   referred_to: -0.5, has_head: 1, quantity_suits: 1.5, may_suit: -1.5, unsuited: -4,
   who_person: 1, where_place: 1.5, echo: -2.5, other_sentence: -1.5, common_value: -1,
   comes_before_value: -1, implied: -1.5, supposed: -4, negated: -3, retracted: -8, former: -4,
   withdrawn: -8, stale: -3.5, later_match: -1, past_stale: 3, replaced_again: -2.5}
