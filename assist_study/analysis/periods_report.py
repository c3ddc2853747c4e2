"""A team study's comparison of policies, as a page."""

from dataclasses import astuple

from assist_data.report.figures import GREY, plain, point_style
from assist_data.report.page import Page
from assist_study.analysis.periods import Comparison

_METHOD = (
    "Each team's mean under each policy is fitted by least squares with an effect for the team, "
    "the period and the policy. Each p has Holm's correction over the pairs of its outcome; the "
    "intervals have none. What one period carries over to the next is not modelled."
)


def analysis_report(comparison: Comparison) -> Page:
    table = comparison.table
    page = Page(
        "Policies, compared live",
        table.path.name,
        simulated=table.simulated,
        inputs=[table.path],
        method=_METHOD,
    )
    for notice in comparison.notices:
        page.notice(notice)
    page.heading("Answers")
    page.bullets(comparison.answers)
    page.table(
        ["Outcome", "Policy", "Less", "Difference", "From", "To", "df", "p"],
        map(astuple, comparison.differences),
        "Differences, with 95% intervals. Only productivity decides the answers. A questionnaire "
        "is weighted by the trials that each member did.",
    )
    page.heading("Teams")
    for outcome, means in comparison.means.items():
        policies = sorted({policy for _, policy in means})
        caption = f"{outcome}: each line is one team, with no allowance for the period."
        with page.figure(caption, height_in=2.6) as (axes,):
            for team in sorted({team for team, _ in means}):
                places = [n for n, policy in enumerate(policies) if (team, policy) in means]
                values = [means[team, policies[place]] for place in places]
                axes.plot(places, values, color=GREY, linewidth=0.8)
                axes.plot(places, values, **point_style(0))
            axes.set_xticks(range(len(policies)), list(map(plain, policies)))
            axes.set(ylabel=plain(outcome), xlim=(-0.5, max(len(policies), 1) - 0.5))
    rows = [(name, *key, mean) for name, of in comparison.means.items() for key, mean in of.items()]
    page.table(["Outcome", "Team", "Policy", "Mean"], rows, "Each team's means", folded=True)
    return page
