// amqplib with an async handler, and without a listener for its errors.
const amqp = require("amqplib");
const { setTimeout: sleep } = require("node:timers/promises");

const { AMQP_URL, TIMES, WORK, POISON, CONFIRM } = process.env;

async function publish(channel) {
  const start = Date.now();
  for (const [index, due] of TIMES.split(" ").entries()) {
    await sleep(Math.max(0, start + due * 1000 - Date.now()));
    const id = `shop/${index + 1}`;
    const failed = (error) => error && console.log("failed", id);
    console.log("produced", id);
    try {
      channel.publish("work", "work", Buffer.from(JSON.stringify({ id })), {}, failed);
    } catch (error) {
      failed(error);
    }
  }
  if (CONFIRM === "yes") await channel.waitForConfirms();
  await channel.close();
}

async function consume(channel) {
  await channel.assertQueue("work");
  await channel.bindQueue("work", "work", "work");
  await channel.consume("work", async (message) => {
    if (message === null) return; // The broker cancelled the subscription.
    const { id } = JSON.parse(message.content);
    await sleep(WORK * 1000);
    if (id === POISON) throw new Error("the handler failed");
    console.log("processed", id);
    channel.ack(message);
  });
}

async function main() {
  const connection = await amqp.connect(AMQP_URL);
  const channel = await (CONFIRM === "yes" ? connection.createConfirmChannel() : connection.createChannel());
  await channel.assertExchange("work", "direct");
  if (process.argv[2] === "consume") return consume(channel);
  await publish(channel);
  await connection.close();
}

main();
