"""The list of search methods. Each is imported only when a study uses it."""

from importlib import import_module

from cogfront.search.method import Method, Problem

_METHODS = {
    "auto": "auto.method:Auto",
    "nsga2": "nsga2:Nsga2",
    "summed": "lane_gobet:Summed",
    "lane-gobet": "lane_gobet:LaneGobet",
    "pooled": "lane_gobet:Pooled",
    "tor-ritter": "tor_ritter:TorRitter",
}
LEARNS_FROM_PREDICTIONS = ("auto",)


def make_method(problem: Problem) -> Method:
    module, name = _METHODS[problem.settings.method].split(":")
    method: Method = getattr(import_module(f"cogfront.search.{module}"), name)(problem)
    return method
