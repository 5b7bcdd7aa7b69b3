// The five data types, which many clients can change at once.
//   node examples/node/data-types.js [HOST PORT]
"use strict";

const { Client } = require("cellar-client");

async function main(host = "127.0.0.1", port = "9090") {
  const client = new Client({ host, port: Number(port) });
  const shop = client.bucket("shop");

  console.log(`visits: ${await shop.counter("visits").increment(1)}`);

  await shop.flag("open").apply(true);
  console.log(`open: ${await shop.flag("open").get()}`);

  // Of two clients that claim the empty register, one wins and the other sees it.
  const claim = (name) => shop.register("manager").update((current) => current ?? name);
  const [first, second] = await Promise.all([claim("ann"), claim("bob")]);
  console.log(`both see one manager: ${first === second}`);

  // Emptying the cart removes what was read, so an item that is added meanwhile stays.
  const cart = shop.set("cart");
  await cart.add("tea", "milk");
  const left = await cart.update(async (items) => {
    await cart.add("jam");
    return { remove: items };
  });
  console.log(`left in the cart: ${left}`);

  const customer = shop.map("ann");
  await customer.apply({ registers: { city: "Oslo" }, counters: { orders: 1 }, sets: { likes: { add: ["tea"] } } });
  const { registers, counters, sets } = await customer.get();
  console.log(`ann: ${registers.city}, ${counters.orders} order, likes ${sets.likes}`);
  await client.close();
}

main(...process.argv.slice(2));
