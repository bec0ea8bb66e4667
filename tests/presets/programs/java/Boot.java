package presets;

import java.net.URI;
import org.springframework.amqp.core.Binding;
import org.springframework.amqp.core.DirectExchange;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Spring Boot 1 to 4, with no setting but the broker's address. */
public class Boot {
    @EnableAutoConfiguration
    public static class Publisher {
        @Bean
        DirectExchange exchange() {
            return new DirectExchange("work");
        }
    }

    public static class Consumer extends Publisher {
        @Bean
        Queue queue() {
            return new Queue("work");
        }

        @Bean
        Binding binding() {
            return new Binding("work", Binding.DestinationType.QUEUE, "work", "work", null);
        }

        @RabbitListener(queues = "work")
        public void handle(Message message) {
            Orders.handle(message.getBody());
        }
    }

    public static void main(String[] arguments) throws Exception {
        // The versions disagree on how to read a whole URL.
        URI broker = URI.create(System.getenv("AMQP_URL"));
        System.setProperty("spring.rabbitmq.host", broker.getHost());
        System.setProperty("spring.rabbitmq.port", String.valueOf(broker.getPort()));
        if (arguments[0].equals("consume")) {
            SpringApplication.run(Consumer.class);
            return;
        }
        try (ConfigurableApplicationContext context = SpringApplication.run(Publisher.class)) {
            RabbitTemplate template = context.getBean(RabbitTemplate.class);
            template.execute(channel -> null); // The times of faults count from the first connection.
            Orders.publish(body -> template.convertAndSend("work", "work", body));
        }
    }
}
