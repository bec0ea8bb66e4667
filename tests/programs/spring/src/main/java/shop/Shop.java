package shop;

import com.rabbitmq.client.ShutdownSignalException;
import java.time.Duration;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.AmqpTimeoutException;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.boot.CommandLineRunner;
import org.springframework.context.annotation.Profile;
import org.springframework.retry.support.RetryTemplate;
import org.springframework.stereotype.Component;

/** Asks for a price, and places 20 orders at it. */
@Component
@Profile("shop")
class Shop implements CommandLineRunner {
  private final RabbitTemplate rabbit;
  private final RetryTemplate retry =
      RetryTemplate.builder()
          .retryOn(AmqpException.class)
          .retryOn(ShutdownSignalException.class) // Spring does not wrap it in a wait for confirms.
          .fixedBackoff(Duration.ofMillis(200))
          .withTimeout(Duration.ofSeconds(25))
          .build();

  Shop(RabbitTemplate rabbit) {
    this.rabbit = rabbit;
  }

  @Override
  public void run(String... arguments) {
    String price = retry.execute(attempt -> askPrice("teapot"));
    for (int number = 1; number <= 20; number++) {
      String id = "order-" + number;
      System.out.println("produced " + id);
      retry.execute(attempt -> place(id + " teapot " + price));
    }
  }

  private String askPrice(String article) {
    Object price = rabbit.convertSendAndReceive("prices", article);
    if (price == null) {
      throw new AmqpTimeoutException("no price for " + article);
    }
    return (String) price;
  }

  private Void place(String order) {
    return rabbit.invoke(
        operations -> {
          operations.convertAndSend("orders", "order.placed", order);
          if (rabbit.getConnectionFactory().isSimplePublisherConfirms()) {
            operations.waitForConfirmsOrDie(5000);
          }
          return null;
        });
  }
}
