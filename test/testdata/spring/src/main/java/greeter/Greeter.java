package greeter;

import com.netflix.discovery.EurekaClient;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.loadbalancer.LoadBalancerClient;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** An ordinary Spring Cloud service, which knows nothing of eurekad. */
@SpringBootApplication
@RestController
public class Greeter {
  private final String name;
  private final EurekaClient eureka;
  private final LoadBalancerClient balancer;
  private final RestClient http = RestClient.create();

  Greeter(@Value("${spring.application.name}") String name, EurekaClient eureka, LoadBalancerClient balancer) {
    this.name = name;
    this.eureka = eureka;
    this.balancer = balancer;
  }

  public static void main(String[] args) {
    SpringApplication.run(Greeter.class, args);
  }

  record Seen(String app, String id, String status) {}

  @GetMapping("/hello")
  String hello() {
    return "hello from " + name;
  }

  /** Reads the discovery client's own cache, because Spring's view of it hides what is not UP. */
  @GetMapping(path = "/seen", produces = "application/json")
  List<Seen> seen() {
    return eureka.getApplications().getRegisteredApplications().stream()
        .flatMap(app -> app.getInstancesAsIsFromEureka().stream())
        .map(instance -> new Seen(instance.getAppName(), instance.getId(), instance.getStatus().name()))
        .toList();
  }

  @GetMapping("/call/{service}")
  ResponseEntity<String> call(@PathVariable String service) {
    ServiceInstance instance = balancer.choose(service);
    if (instance == null) {
      return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE).body("no instance is UP");
    }
    return ResponseEntity.ok(http.get().uri(instance.getUri().resolve("/hello")).retrieve().body(String.class));
  }
}
