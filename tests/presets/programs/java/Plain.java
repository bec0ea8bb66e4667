package presets;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;

/** The RabbitMQ Java client, with its automatic recovery. */
public class Plain {
    public static void main(String[] arguments) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(System.getenv("AMQP_URL"));
        Connection connection = factory.newConnection();
        Channel channel = connection.createChannel();
        channel.exchangeDeclare("work", "direct", true);
        if (arguments[0].equals("publish")) {
            Orders.publish(body -> channel.basicPublish("work", "work", null, body));
            connection.abort();
            return;
        }
        channel.queueDeclare("work", true, false, false, null);
        channel.queueBind("work", "work", "work");
        channel.basicConsume("work", false, (tag, delivery) -> {
            Orders.handle(delivery.getBody());
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
        }, tag -> {});
    }
}
