// Stores places under the key (region, height, latitude), then scans one region from 100 m below the sea upward.
// usage: ordered_keys [HOST:PORT]

#include <cellar/client.h>

#include <iostream>

using PlaceKey = cellar::KeyFormat<std::string, int64_t, double>;

int main(int argc, char** argv) try {
  const cellar::Client client({.servers = {argc > 1 ? argv[1] : "127.0.0.1:9090"}});
  if (!client.TableExists("places")) client.CreateTable("places", {{.name = "info"}});
  const cellar::Table places = client.table("places");
  const cellar::Column name{"info", "name"};

  places.PutMany({
      {PlaceKey::Encode("Elm", 2022, 17.8), {{name, "peak"}}},
      {PlaceKey::Encode("Elm", 9, 13.5), {{name, "north well"}}},
      {PlaceKey::Encode("Elm", 9, -0.5), {{name, "south well"}}},
      {PlaceKey::Encode("Elm", -30, 18.7), {{name, "shaft"}}},
      {PlaceKey::Encode("Elm", -250, 18.7), {{name, "deep shaft"}}},
      {PlaceKey::Encode("Elmwood", 41, 6.5), {{name, "harbour"}}},
  });

  for (const cellar::Row& row :
       places.Scan({.start_row = PlaceKey::Prefix("Elm", -100), .prefix = PlaceKey::Prefix("Elm")})) {
    const auto [region, height, latitude] = PlaceKey::Decode(row.key);
    std::cout << region << ' ' << height << ' ' << latitude << ' ' << row.Value(name).value_or("?") << '\n';
  }
} catch (const cellar::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
