"""Words that are rare in a short conversation only by chance, and so say little of a topic."""

from memdash.text import terms

EVERYDAY_TERMS = frozenset(
    terms(
        """able actually ago almost along already always another anyone anything around ask away
        back bad become begin believe best better big bit bring call come day different either else
        end enough even ever every everyone everything fact far feel find fine first get give go
        good great happen hear help hold idea important keep know last later least leave less let
        like likely little long look lot make may maybe mean mention might moment must need never
        new next nothing old one part people per perhaps place please point possible put quite
        rather real really say see seem send set show since someone something soon sort start still
        stuff suggest sure take talk thank thing think though time together try turn use usually
        want way well whether without work yes yet"""
    )
)
