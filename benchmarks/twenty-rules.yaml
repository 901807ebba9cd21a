# For "bin/bench against --policy". Every condition is evaluated, and the last rule allows and counts.
default: deny
rules:
  - keys: "bench/*"
    when: client == "user1" || (path == "m/1" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user2" || (path == "m/2" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user3" || (path == "m/3" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user4" || (path == "m/4" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user5" || (path == "m/5" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user6" || (path == "m/6" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user7" || (path == "m/7" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user8" || (path == "m/8" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user9" || (path == "m/9" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user10" || (path == "m/10" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user11" || (path == "m/11" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user12" || (path == "m/12" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user13" || (path == "m/13" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user14" || (path == "m/14" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user15" || (path == "m/15" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user16" || (path == "m/16" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user17" || (path == "m/17" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user18" || (path == "m/18" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "user19" || (path == "m/19" && time.getHours("UTC") < 18)
    then: deny
  - keys: "bench/*"
    when: client == "bench"
    then: allow
    name: all
    count: {max: 100000000, per: 24h}
