programs:
  - name: shop
    command: [java, "-XX:TieredStopAtLevel=1", -jar, ../../../build/spring/shop.jar]
    env: {SPRING_PROFILES_ACTIVE: "shop,fixed"}
  - name: biller
    command: [java, "-XX:TieredStopAtLevel=1", -jar, ../../../build/spring/shop.jar]
    env: {SPRING_PROFILES_ACTIVE: "biller,fixed"}
    restart_after: 100ms
marks: {produced: '^produced (\S+)', processed: '^processed (\S+)'}
faults:
  - {kind: connection_reset, target: shop, when: {publish: 10}}
  - {kind: program_crash, target: biller, when: {delivered: 4}}
expect: {lost: 0}
