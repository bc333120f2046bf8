// A service around eureka-js-client.
import { createServer } from 'node:http';
import process from 'node:process';
import { Eureka } from 'eureka-js-client';

const [name, port, urls] = process.argv.slice(2);

const client = new Eureka({
  shouldUseDelta: true,
  instance: {
    app: name,
    instanceId: `127.0.0.1:${name}:${port}`,
    hostName: '127.0.0.1',
    ipAddr: '127.0.0.1',
    vipAddress: name,
    port: { $: Number(port), '@enabled': true },
    dataCenterInfo: { '@class': 'com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo', name: 'MyOwn' },
    leaseInfo: { renewalIntervalInSecs: 1, durationInSecs: 10 },
  },
  eureka: {
    serviceUrls: { default: urls.split(',').map((url) => `${url}apps/`) },
    heartbeatInterval: 1000,
    registryFetchInterval: 1000,
    filterUpInstances: false,
    fetchMetadata: false,
    useDns: false,
  },
});

// It looks up by VIP: in its cache by application, the client applies each delta to the wrong instance.
const seen = () =>
  [name, 'neighbour']
    .flatMap((vip) => client.getInstancesByVipAddress(vip))
    .map(({ app, instanceId, status }) => ({ app, id: instanceId, status }));

createServer((_, response) => response.end(JSON.stringify(seen()))).listen(Number(port), '127.0.0.1');
client.start();
process.on('SIGTERM', () => client.stop(() => process.exit()));
