# What each of the reader's signals is worth before any fitting. The fit is drawn towards these
# values and may not change their signs, so a signal that is rare in the data still does its job.
conflict:
  {bias: -4, subject_left_out: -1.5, subject_brought_in: -1, other_subject: -3, nothing_shared: -1,
   other_code: -3, same_kind: 1, siblings: 1.2, quantities: 1, changes: 1.5, adds: -2,
   old_leads: -1, new_is_target: 1, same_lead_up: 0.5}
support:
  {bias: 2, cover: 1.5, cover_shortfall: -2, known_unmatched: -1.5, pair_matched: 0.6,
   unmatched_guess: -1, sibling_instead: -2, other_name_instead: -4, only_names: -0.7,
   first_line_cover: -1.5, later_match: -1, hop_to_peer: -2, likeness: 2, likeness_last: 2,
   likeness_shortfall: -4, doubt_revision: -2.5, stands_alone: -2, stale_bridge: -3,
   busy_bridge: -1, described_hop: 1, focus_before_last: -0.5, leads_on: 0, head_in_phrase: 1,
   head_names_others: -1.5, quantity_suits: 1.5, may_suit: -1.5, unsuited: -4, who_person: 1,
   where_place: 1.5, echo: -2.5, comes_before_value: -1, partial: -0.7, implied: -1.5, supposed: -4,
   negated: -3, other_sentence: -1.5, addressed: -3, common_value: -1, other_speaker: -2,
   stale: -3.5, withdrawn: -8, retracted: -8, former: -4, past_stale: 3, first_has_forerunner: -3,
   previous_replaced_twice: -2.5}
membership:
  {bias: -3, asks_for_several: 3.5, shortfall: -1, same_kind: 1, siblings: 0.5,
   phrase_with_name: -2, same_subject: 1, other_subject: -2, listed_together: 4, same_line: -1.5,
   adds: 1, both_add: 1.5, other_topic: -1, weak_mention: -1.5, long_lines: -1, adds_to_same: 2}
