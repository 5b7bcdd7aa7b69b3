"""A server's /metrics, as Prometheus's own parser reads them."""

from prometheus_client.parser import text_string_to_metric_families

from support.process import Server
from support.rest import Rest


class Metrics:
    def __init__(self, server: Server, **headers: str) -> None:
        with Rest(server.admin_port) as admin:
            reply = admin.get("/metrics", **headers).expect(200)
        self.text = reply.body.decode()
        self.families = list(text_string_to_metric_families(self.text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def total(self, name: str, **labels: str) -> float:
        """The sum of the samples that have these labels."""
        return sum(s.value for s in self.samples if s.name == name and labels.items() <= s.labels.items())

    def operations(self) -> set[tuple[str, str]]:
        """Every protocol and operation that the server has, used or not."""
        requests = (s.labels for s in self.samples if s.name == "cellar_requests_total")
        return {(labels["protocol"], labels["operation"]) for labels in requests}
