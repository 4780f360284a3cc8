# What each of the reader's signals is worth before any fitting. The fit is drawn towards these
# values and may not change their signs, so a signal that is rare in the data still does its job.
conflict:
  {bias: -4, same_subject: 1.5, subject_left_out: -1.5, subject_brought_in: -1, other_subject: -3,
   nothing_shared: -1, other_code: -3, namesake: -3, shared_pair: 1, shared_terms: 0.3,
   shared_relation: 1.5, related_relation: 0.7, same_kind: 1, siblings: 1.2, quantities: 1,
   phrases: -0.5, changes: 1.5, changes_same_subject: 1, changes_by_pronoun: 0.5, adds: -2,
   old_gives_way: 2, old_repeated: -0.5, old_leads: -1, new_leads: -0.7, both_last: 0.2,
   new_is_target: 1, same_lead_up: 0.5, old_unasserted: -0.5, implied: -0.5, partial: -0.3,
   other_speakers_own: -3}
support:
  {bias: 2, cover: 1.5, mass: 0.7, cover_shortfall: -2, known_unmatched: -1.5, pair_matched: 0.6,
   focus_elsewhere: -0.5, names_missing: -1.5, unmatched_guess: -1, option_missing: -1.5,
   sibling_instead: -2, other_name_instead: -4, only_names: -0.7, first_line_cover: -1.5,
   last_line_cover: 1.5, leaves_name: -0.7, later_match: -1, like_successor: 1.5,
   replaced_by_named: 1.5, replaced_by_other: -3, other_relation: -1, bridge_ends_both: -1,
   hop_to_peer: -2, undescribed_hop: -0.3, focus_in_first: -0.7, unasked_time: -1, likeness: 2,
   likeness_last: 2, likeness_shortfall: -4, link_mention: 0, link_term: -0.5, link_pronoun: -0.5,
   replies: -0.3, person_for_thing: -1, link_revision: 0, link_rewind: 0, doubt_revision: -2.5,
   doubt_rewind: -2, doubt_term: -2, stands_alone: -2, stale_bridge: -3, busy_bridge: -1,
   bridge_backwards: -0.7, third_line: -1, described_hop: 1, idle_first_line: -1,
   starts_tentative: -1, focus_before_last: -0.5, leads_on: 0, leads_on_to_more: -1, phrase: 0,
   head_in_phrase: 1, head_in_value: 1, head_beside: 1, head_names_others: -1.5, suits: 0.5,
   quantity_suits: 1.5, may_suit: -1.5, unsuited: -4, which_quantity: -1.5, unasked_quantity: 0,
   who_person: 1, where_place: 1.5, sibling_of_named: -1.5, echo: -2.5, leads: 0,
   comes_before_value: -1, same_preposition: 0.7, partial: -0.7, implied: -1.5, recased: -1.5,
   supposed: -4, negated: -3, negation_matches: 1, crowded: -1, other_sentence: -1.5,
   addressed: -3, common_value: -1, other_speaker: -2, stale: -3.5, withdrawn: -8, retracted: -8,
   former: -4, changes: 0.3, past_stale: 3, past_followed: 1, past_question: -1,
   first_has_forerunner: -3, previous_replaced_twice: -2.5}
membership:
  {bias: -3, asks_for_several: 3.5, asks_for_one: -1, shortfall: -1, same_kind: 1, siblings: 0.5,
   phrase_with_name: -2, shared_terms: 0.4, same_subject: 1, other_subject: -2, listed_together: 4,
   same_line: -1.5, adds: 1, both_add: 1.5, other_topic: -1, stale: -1.5, echo: -2,
   names_missing: -2, extra_links: -1, weak_mention: -1.5, phrases: -0.3, long_lines: -1,
   likeness_shortfall: -1,
   adds_to_same: 2}
