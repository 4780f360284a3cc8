"""Evidence found beside outdated values sent, for each memory."""

import plotly.graph_objects as go

from memdash.report.overview.ladder_text import OUTDATED
from memdash.report.style import colour, label, labelled_bars, safe, styled
from memdash.scoring.run import Run
from memdash.scoring.summary import MEASURES, summarise


def measures_chart(run: Run) -> go.Figure:
    summaries = summarise(run)
    names, colours = [label(memory, run.spec) for memory in summaries], list(map(colour, summaries))
    panels = {
        f"<b>{MEASURES['evidence']}</b> (more is better)": [s.evidence for s in summaries.values()],
        f"<b>{OUTDATED}</b> (less is better)": [s.stale_in_context for s in summaries.values()],
    }
    figure = go.Figure().set_subplots(cols=2, shared_yaxes=True, subplot_titles=list(panels))
    for column, rates in enumerate(panels.values(), 1):
        bars = labelled_bars(names, (f"<b>{safe(str(rate))}</b>" for rate in rates))
        shares = [rate.share for rate in rates]
        figure.add_bar(x=shares, marker_color=colours, textfont_size=13, row=1, col=column, **bars)
    figure.update_annotations(xanchor="right", xshift=40, font_size=13)
    figure.update_xaxes(range=[0, 1.6], visible=False, fixedrange=True)  # with room for the texts
    figure.update_yaxes(autorange="reversed", showgrid=False, fixedrange=True)
    styled(figure, 26 + 23 * len(summaries))
    return figure.update_layout(margin={"t": 24, "b": 2}, bargap=0.3, showlegend=False)
