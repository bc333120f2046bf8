// Package compose tests docker-compose.yml. It needs Docker, Java and Maven, and ports 8761 to 8763 free.
package compose
