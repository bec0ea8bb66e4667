// amqp091-go without its optional recovery.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func seconds(text string) time.Duration { return must(time.ParseDuration(text + "s")) }

func publish(channel *amqp.Channel) {
	if os.Getenv("CONFIRM") == "yes" {
		check(channel.Confirm(false))
	}
	var unconfirmed sync.WaitGroup
	start := time.Now()
	for index, due := range strings.Fields(os.Getenv("TIMES")) {
		time.Sleep(time.Until(start.Add(seconds(due))))
		id := fmt.Sprintf("shop/%d", index+1)
		fmt.Println("produced", id)
		message := amqp.Publishing{Body: must(json.Marshal(map[string]string{"id": id}))}
		confirm, err := channel.PublishWithDeferredConfirm("work", "work", false, false, message)
		unconfirmed.Add(1)
		go func() {
			defer unconfirmed.Done()
			if err != nil || confirm != nil && !confirm.Wait() {
				fmt.Println("failed", id)
			}
		}()
	}
	unconfirmed.Wait()
}

func consume(channel *amqp.Channel) {
	must(channel.QueueDeclare("work", true, false, false, false, nil))
	check(channel.QueueBind("work", "work", "work", false, nil))
	for delivery := range must(channel.Consume("work", "", false, false, false, false, nil)) {
		var order struct{ ID string }
		check(json.Unmarshal(delivery.Body, &order))
		time.Sleep(seconds(os.Getenv("WORK")))
		if order.ID == os.Getenv("POISON") {
			panic("the handler failed")
		}
		fmt.Println("processed", order.ID)
		delivery.Ack(false)
	}
}

func main() {
	connection := must(amqp.Dial(os.Getenv("AMQP_URL")))
	defer connection.Close()
	channel := must(connection.Channel())
	check(channel.ExchangeDeclare("work", "direct", true, false, false, false, nil))
	if os.Args[1] == "publish" {
		publish(channel)
	} else {
		consume(channel)
	}
}
