package shop;

import org.springframework.amqp.core.Binding;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The topology. The profile `shop` or `biller` chooses the role. */
@SpringBootApplication
public class Application {
  @Bean
  TopicExchange orders() {
    return new TopicExchange("orders");
  }

  @Bean
  Queue billing() {
    return new Queue("billing");
  }

  @Bean
  Binding placedOrders(Queue billing, TopicExchange orders) {
    return BindingBuilder.bind(billing).to(orders).with("order.placed");
  }

  @Bean
  Queue prices() {
    return new Queue("prices");
  }

  public static void main(String[] arguments) {
    var context = SpringApplication.run(Application.class, arguments);
    if (context.getEnvironment().matchesProfiles("shop")) {
      System.exit(SpringApplication.exit(context));
    }
  }
}
