// Package evolving tests builds of one schema against each other. Each has a package of its own below this one.
package evolving
