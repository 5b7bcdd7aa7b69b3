"""Tables and namespaces, beyond what was recorded."""

import pytest

from support.client import Table, unique_name
from support.rest import JSON, PROTOBUF, RAW, XML, Rest


@pytest.mark.parametrize("method", ["PUT", "POST"])
def test_a_refused_schema_change_changes_nothing(rest: Rest, table: Table, method: str) -> None:
    table.put("r", {"g:q": "v"})
    path = f"/{table.name}/schema"
    before = rest.get(path).json()
    rest.send(method, path, {"ColumnSchema": [{"name": "new"}, {"name": "f", "VERSIONS": 0}]}).expect(400, "VERSIONS")
    assert rest.get(path).json() == before
    assert table.get("r") == {"g:q": "v"}


@pytest.mark.parametrize("media_type", [JSON, XML, PROTOBUF])
def test_a_schema_that_was_read_creates_its_like(rest: Rest, media_type: str) -> None:
    first, second = unique_name(), unique_name()
    schema = {"OWNER": "Zoë", "READONLY": True, "ColumnSchema": [{"name": "f", "TTL": 60, "VERSIONS": 7}]}
    rest.send("POST", f"/{first}/schema", schema).expect(201)
    body = rest.get(f"/{first}/schema", accept=media_type).body
    rest.put(f"/{second}/schema", body, content_type=media_type).expect(201)
    assert rest.get(f"/{second}/schema").json() == rest.get(f"/{first}/schema").json() | {"name": second}


def test_a_disabled_table_does_not_look_empty(rest: Rest, table: Table) -> None:
    table.put("r", {"f:q": "v"})
    scanner = rest.open_scanner(table.name)
    table.disable()
    rest.get(f"/{table.name}/r").expect(409, "disabled")
    rest.get(f"/{table.name}/*").expect(409, "disabled")
    rest.put(f"/{table.name}/r/f:q", b"w", content_type=RAW).expect(409, "disabled")
    rest.get(scanner).expect(410, "disabled")
    rest.send("DELETE", f"/{table.name}/schema").expect(200)


def test_mistakes_with_namespaces_are_the_clients(rest: Rest) -> None:
    name, schema = unique_name(), {"ColumnSchema": [{"name": "f"}]}
    rest.get(f"/namespaces/{name}").expect(404, name)
    rest.get(f"/namespaces/{name}/tables").expect(404, name)
    rest.put(f"/{name}:t/schema", schema).expect(404, name)
    rest.send("POST", "/namespaces/a-b").expect(400, "a-b")
    rest.send("POST", f"/namespaces/{name}", b"", content_type="application/x-www-form-urlencoded").expect(201)
    rest.put(f"/{name}:t/schema", schema).expect(201)
    rest.send("DELETE", f"/namespaces/{name}").expect(409, name)
    rest.send("DELETE", f"/{name}:t/schema").expect(200)
    rest.send("DELETE", f"/namespaces/{name}").expect(200)
