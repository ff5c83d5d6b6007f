// Package support is a shop's assistant. It works by rules and calls no model,
// so its evals run anywhere, with no key.
package support

import (
	"fmt"
	"regexp"
	"strings"
)

// A Product is something that the shop sells.
type Product struct {
	Name    string
	Dollars int
}

var products = map[string]Product{
	"RG-40": {"rain gauge", 34},
	"WV-12": {"wind vane", 58},
}

// An Order is a purchase, and how many days ago it was delivered.
type Order struct {
	Code    string
	DaysAgo int
}

var orders = map[string]Order{
	"1001": {"RG-40", 6},
	"1002": {"WV-12", 45},
}

const refundDays = 30

// An Action is something that the assistant did in the shop's systems.
type Action struct {
	Name, Order string
}

// An Answer is a reply, and the actions behind it.
type Answer struct {
	Text    string
	Actions []Action
}

var (
	productCode = regexp.MustCompile(`(?i)\b[a-z]{2}-\d{2}\b`)
	orderNumber = regexp.MustCompile(`\b\d{4}\b`)
)

// Reply answers the last of a customer's messages.
func Reply(messages ...string) Answer {
	conversation := strings.Join(messages, "\n")
	if strings.Contains(strings.ToLower(conversation), "refund") {
		return refund(orderNumber.FindString(conversation))
	}
	return quote(strings.ToUpper(productCode.FindString(messages[len(messages)-1])))
}

func quote(code string) Answer {
	product, sold := products[code]
	switch {
	case code == "":
		return Answer{Text: "I can help with prices and refunds. Which product do you mean?"}
	case !sold:
		return Answer{Text: fmt.Sprintf("Sorry, we do not sell the %s.", code)}
	}
	return Answer{Text: fmt.Sprintf("The %s %s costs $%d.", code, product.Name, product.Dollars)}
}

func refund(number string) Answer {
	if number == "" {
		return Answer{Text: "Of course. What is your order number?"}
	}
	actions := []Action{{"find_order", number}}
	order, found := orders[number]
	switch {
	case !found:
		return Answer{fmt.Sprintf("Sorry, I cannot find order %s.", number), actions}
	case order.DaysAgo > refundDays:
		return Answer{fmt.Sprintf("Sorry, order %s is past our %d days for refunds.", number, refundDays), actions}
	}
	return Answer{fmt.Sprintf("I have refunded $%d for order %s.", products[order.Code].Dollars, number), append(actions, Action{"refund", number})}
}
