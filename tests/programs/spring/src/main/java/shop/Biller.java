package shop;

import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/** Quotes prices, and bills orders. */
@Component
@Profile("biller")
class Biller {
  @RabbitListener(queues = "prices")
  String quote(String article) {
    return "12.50";
  }

  @RabbitListener(queues = "billing")
  void bill(String order) throws InterruptedException {
    Thread.sleep(20); // Stands for the call to a payment service.
    System.out.println("processed " + order.split(" ")[0]);
  }
}
