server:
  port: 8443
  ssl:
    key-store: classpath:registry.p12
    key-store-password: ${STORE_PASSWORD}
    key-store-type: PKCS12
    client-auth: want
spring.security.user:
  name: ops
  password: ${REGISTRY_PASSWORD}
