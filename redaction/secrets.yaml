# Secrets that give themselves away by their shape, or by the syntax around them. Those that a key or a flag
# names are in keys.yaml, and private keys are found in code. gpuforensics-redaction(5) describes the fields.
#
# In an example, <alnum:N>, <alpha:N>, <upper:N> and <hex:N> stand for N random characters, which must vanish.
patterns:
  - id: model_hubs
    anchors: [hf_, api_org_, nvapi-, wandb_v1_, sk-ant-, sk-proj-, sk-svcacct-, sk-admin-, sk-or-, gsk_, r8_, pplx-, xai-, lsv2_, dapi]
    match:
      - (?P<secret>(?:hf|api_org)_(?:oauth_)?[A-Za-z0-9]{30,})
      - (?P<secret2>(?:nvapi-|wandb_v1_|sk-(?:ant|proj|svcacct|admin|or)-|lsv2_(?:pt|sk)_)[\w-]{20,})
      - (?P<secret3>(?:gsk_|r8_|pplx-|xai-)[A-Za-z0-9]{32,}|dapi[0-9a-f]{32}(?:-\d)?)
  - id: short_prefixes
    anchors: [sk-, sk_, rk_live_, hf_, 'pat-', 'key-', 'local-']
    match: (?P<secret>sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|hf_[A-Za-z0-9]{12,}|pat-[\w-]{30,}|key-[0-9a-f]{32}|local-[0-9a-f]{40})
    starts_word: true
    check: random
  - id: code_hosts_and_registries
    anchors: ['gh[pousr]_', github_pat_, 'gl(pat|rt|dt|cbt|ptt|ft)-', npm_, pypi-Ag, 'dckr_[po]at_', AKCp, cmVmdGtu, ATATT, ATBB, rubygems_]
    match:
      - (?P<secret>gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|cbt|ptt|ft)-[\w.-]{19,}\w)
      - (?P<secret2>(?:npm|rubygems)_[A-Za-z0-9]{30,}|(?:pypi-Ag|dckr_[po]at_|AKCp|cmVmdGtu|ATATT|ATBB)[\w=-]{20,})
  - id: aws
    anchors: ['A[KSBC][IC]A', IQoJ, FwoG, FQoG]
    match: (?P<secret>(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}|(?:IQoJ|FwoG|FQoG)(?:[A-Za-z0-9+/=]|%[23][BFDbfd]|\\/){40,})
  - id: other_clouds
    anchors: [AIza, 'ya29\.', GOCSPX-, GOOG1, '1//0', 'do[opr]_v1_', LTAI, '[0-9]Q~', 'hv[sbr]\.', 'sha256~', 'dp\.(pt|st|sa)\.', '\.atlasv1\.', tskey-, AGE-SECRET-KEY-]
    match:
      - (?P<secret>AIza[\w-]{30,}|ya29\.[\w.-]{19,}[\w-]|GOCSPX-[\w-]{20,}|GOOG1[A-Z0-9]{19,}|1//0[\w-]{30,})
      - (?P<secret2>do[opr]_v1_[0-9a-f]{64}|LTAI[A-Za-z0-9]{16,24}|[\w~.]{3}\dQ~[\w~.-]{31,34})
      - (?P<secret3>(?:hv[sbr]\.|sha256~|dp\.(?:pt|st|sa)\.|\w{14}\.atlasv1\.|tskey-|AGE-SECRET-KEY-)[\w-]{24,})
  - id: chat_and_monitoring
    anchors: ['xox[abeprs]', xapp-, 'hooks\.slack\.com', /api/webhooks/, 'webhook\.office\.com', 'gl(sa|c)_', 'SG\.', 'sntry[su]_', NRAK-, 'shp(at|ss|ca)_', ':AA']
    match:
      - (?P<secret>(?:xox[abeprs]|xapp)-[\w-]{10,}|(?:gl(?:sa|c)|sntry[su])_[\w+/=]{30,}|SG\.[\w-]{16,}\.[\w-]{16,})
      - (?P<secret2>NRAK-[A-Z0-9]{27}|shp(?:at|ss|ca)_[0-9a-f]{32}|\d{8,10}:AA[\w-]{33})
      - (?:hooks\.slack\.com/\w+|/api/webhooks|webhook\.office\.com/\w+)/(?P<secret3>[\w/@-]{16,})
  - id: jwt
    anchors: [eyJ]
    match: (?P<secret>eyJ[\w-]{10,}(?:\.[\w-]*[\w-]){1,4}|eyJ[\w+/-]{40,}=*)
  - id: encoded_keys_and_hashes
    anchors: [LS0tLS1CRUdJT, '\$(1|2[aby]|5|6|y|apr1|argon2id?)\$']
    match: (?P<secret>LS0tLS1CRUdJT[\w+/=]{16,}|\$(?:1|2[aby]|5|6|y|apr1|argon2id?)\$[\w./$=,+]{20,})

  - id: url_userinfo
    anchors: ['@', '%40']
    match:
      - ':(?://|\\/\\/)(?P<user>[^\s:/@"''\\]*):(?P<secret>[^\s/"]*[^\s/"@]|[^\s"@:]*[A-Za-z][^\s"@:/]*/[^\s"@:]*)@[\w[]'
      - (?i:%3A%2F%2F)(?P<user2>[\w.-]*)(?i:%3A)(?P<secret2>[^\s&"']+)%40\w
      - (?P<user3>[\w.-]+):(?P<secret3>[^\s"'@]+)@tcp\(
  - id: proxy_userinfo
    anchors: [proxy]
    any_case: true
    match: proxy[=\s"']+(?P<user>[\w.-]+):(?P<secret>[^\s/"']+)@\w
  - id: url_parameters
    anchors: ['[?&;](code|policy|ticket|nonce)=']
    any_case: true
    match: '[?&;](?:code|policy|ticket|nonce)=(?P<secret>[\w%~.+/-]{16,}=*)'
    check: random
  - id: value_before_its_name
    anchors: ['(password|secret|token|_key)"']
    any_case: true
    match: value"?[:=] ?"(?P<secret>(?:[^"\\]|\\.)+)",? +"?(?:name|key)"?[:=] ?"[\w.-]*(?:password|secret|token|(?:api|access)_key)"
  - id: secret_literals
    anchors: ['--from-literal']
    match: --from-literal[= ]["']?[\w.-]+=["']?(?P<secret>[^\s"']+)
  - id: ssh_public_key
    anchors: ['AAAA[BC]3NzaC1', AAAAE2VjZHNh]
    match: (?P<secret>AAAA(?:[BC]3NzaC1|E2VjZHNh)[\w+/]{20,}=*)
  - id: url_token
    anchors: ['@']
    match: '://(?P<secret>[\w.~%-]{20,})(?::[\w-]*)?@'
  - id: authorization_scheme
    anchors: ['Bearer[ %+]', 'Basic ', 'bearer ']
    match: '[Bb]earer(?: +|%20|\+)(?P<secret>[\w.~+/-]*[0-9A-Z][\w.~+/-]{7,}=*)|Basic (?P<secret2>[A-Za-z0-9+/]{2,}[0-9A-Z][A-Za-z0-9+/]{7,}=*)(?:[^\w+/=]|$)'
  - id: cookie_header
    anchors: [cookie]
    any_case: true
    match: cookie:[ \t]*(?P<secret>[\w.-]+=(?:[^\s"'\\;]|="[^"]*"|; ?[\w.-])+)
  - id: digest_and_signed_headers
    anchors: ['response=', 'SharedKey ', 'AWS ']
    match: (?:response=\\?"?|(?:SharedKey|AWS) \w+:)(?P<secret>[\w+/=]{24,})
    check: random
  - id: password_flags
    anchors: ['login ', 'sshpass', 'mysql', 'mariadb', 'ipmitool', 'redis-cli', 'racadm', 'mongo']
    match:
      - (?:login|sshpass|racadm|mongo\w*)\b[^|;&]*? -p[ =]?(?:'(?P<secret>[^']+)'|"(?P<secret2>[^"]+)"|(?P<secret3>[^\s"'\\]+))
      - (?:(?:mysql|mariadb)\w* [^|;&]*?-p|ipmitool [^|;&]*?-P ?|redis-cli [^|;&]*?-a )(?:'(?P<secret4>[^']+)'|"(?P<secret5>[^"]+)"|(?P<secret6>[^\s"'\\]+))
      - login["'], .*?["']-p["'], ["'](?P<secret7>[^"']+)
  - id: user_and_password_flags
    anchors: [' -u', '--user[ =]', '-creds[ =]', '--auth[ =]', ' -a ', 'auth=\(', 'Auth\(']
    match:
      - (?:(?:curl|http|wget|skopeo|crictl|ctr) .*?(?:-u ?|-a |--user[ =]|--auth[ =])|-creds[ =])["']?(?P<user>[\w.@$-]*):(?P<secret>[^\s"'\\]+)
      - (?:auth=|Auth)\(["'](?P<user2>[^"']*)["'], *["'](?P<secret2>[^"']+)
  - id: other_tools_passwords
    anchors: [openssl, snmp, smbclient, lftp, requirepass, masterauth, 'Secret(Str|Bytes)\(']
    match:
      - (?:openssl [^|;&]*?(?:-k |pass:)|snmp\w+ [^|;&]*?-[cAX] ?|smbclient [^|;&]*?-U ?[\w.\\/-]+%|lftp [^|;&]*?-u [\w.@-]+,)["']?(?P<secret>[^\s"']+)
      - (?:requirepass|masterauth)[ \t]+["']?(?P<secret2>[^\s"']+)
      - Secret(?:Str|Bytes)\(b?["'](?P<secret3>[^"'*][^"']*)
  - id: piped_password
    anchors: [-stdin]
    match: (?:echo|printf) (?:-n |'%s' )?["']?(?P<secret>[^\s"'|]+)["']? *\|.*-stdin|-stdin.*<<< *["']?(?P<secret2>[^\s"']+)
  - id: login_arguments
    anchors: ['login[ (]', 'mc alias', 'mc config', 'configure set']
    match:
      - (?:wandb|vault|comet|swanlab)[ .]login[ (](?:--\S+ )*["']?(?P<secret>[\w.-]{16,})
      - login\(["'](?P<secret5>[\w.-]{20,})["']
      - mc (?:alias set|config host add) \S+ \S+ (?P<secret2>\S+) (?P<secret3>\S+)
      - configure set \S*(?:key|key_id|token) (?P<secret4>\S+)
  - id: pin
    anchors: ['pin(code|_code)?["'']?[=:]']
    any_case: true
    match: '(?:^|[^a-z])pin(?:_?code)?["'']?[=:] ?["'']?(?P<secret>\d{4,12})\b'
  - id: netrc
    anchors: ["password[ \t]"]
    match: (?:^\s*|login (?P<user>\S+)\s+)password[ \t]+(?P<secret>[^\s=:]\S*)(?:\s*$|\s+(?:machine|account)\b)
  - id: listed_beside_its_name
    anchors: ['(password|passwd|secret|token|key)[,;]']
    any_case: true
    match: (?:password|passwd|secret|(?:api|access|auth|hub|hf)_?(?:token|key))[,;](?P<secret>[^\s,;"']{8,})
    check: random
  - id: quoted_in_prose
    anchors: [password, passphrase, 'api key', 'access key', 'identified by']
    any_case: true
    match: '(?:(?:password|passphrase|identified by)(?: is| was| set to)? |(?:api|access) key(?: is)?:? )["''](?P<secret>[^\s"'']{4,})["'']'
  - id: named_in_prose
    anchors: ['(api|access|secret|license|private) (key|token)', '(token|key) (for|provided|was|used)', 'password (for|was|set)', 'credentials? ']
    any_case: true
    match: (?:key|token|password|credentials?)[\w '"@.()-]{0,40}?[:=] *["']?(?P<secret>[\w+/=.~-]{16,})
    check: random

  # Compressed data in base64 cannot be scanned, such as the driver's dump in nvidia-bug-report.
  - id: encoded_archives
    anchors: [H4sI, UEsDB, KLUv/, /Td6WFoA]
    match: (?P<binary>(?:H4sI|UEsDB|KLUv/|/Td6WFoA)[A-Za-z0-9+/=]{24,})

examples:
  - {text: 'using hf_<alpha:34> for the hub'}
  - {text: 'rejected sk-ant-api03-<alnum:60> and sk-<alnum:48>'}
  - {text: 'cut short: hf_aB<alnum:6>x1Y2z3W4...'}
  - {text: 'github_pat_<alnum:22>_<alnum:59> glpat-<alnum:20> npm_<alnum:36> dckr_pat_<alnum:27>'}
  - {text: 'id ASIA<upper:16>, session FwoG<alnum:200>'}
  - {text: 'vault gave hvs.<alnum:90> and slack xoxb-1234-<alnum:24>'}
  - {text: 'POST https://hooks.slack.com/services/T0<upper:9>/B0<upper:9>/<alnum:24> 200'}
  - {text: 'jwt%3DeyJ<alnum:30>.eyJ<alnum:40>.<alnum:43>'}
  - {text: 'client-certificate-data: LS0tLS1CRUdJT<alnum:200>'}
  - {text: 'redis://:<alnum:12>@cache:6379/0'}
  - {text: 'amqp://svc:<alnum:8>@<alnum:8>!#@broker:5672'}
  - {text: 'https://svc:Q<alnum:12>a/<alnum:12>@mirror/simple'}
  - {text: 'next=https%3A%2F%2Fsvc%3A<alnum:14>%40mirror%2F'}
  - {text: 'git clone https://<hex:40>@github.com/pytorch/pytorch'}
  - {text: 'retry with Bearer A1<alnum:30>'}
  - {text: '< Set-Cookie: sid=<alnum:20>; theme=<alnum:12>; Path=/'}
  - {text: "sshpass -p '<alnum:8> <alnum:8>' ssh bastion"}
  - {text: 'mysql -u root -p<alnum:12> runs'}
  - {text: 'openssl enc -d -k <alnum:12> | snmpwalk -v2c -c <alnum:12> sw1; lftp -u svc,<alnum:12> mirror'}
  - {text: "smbclient //a/b -U svc%<alnum:12>\nrequirepass <alnum:12>\nSecretStr('<alnum:12>')"}
  - {text: 'db_password,a1B2c3<alnum:12>'}
  - {text: 'ipmitool -I lanplus -U ADMIN -P <alnum:10> sel list'}
  - {text: 'curl -s -u admin:<alnum:14> https://example.com/'}
  - {text: 'echo <alnum:30> | docker login --password-stdin'}
  - {text: '+ wandb login --relogin <hex:40>'}
  - {text: 'machine api.wandb.ai login user password <hex:40>'}
  - {text: "CREATE USER svc IDENTIFIED BY '<alnum:12>'"}
  - {text: 'API key provided: a1B2c3<alnum:24>'}
  - {text: 'https_proxy=svc:<alnum:12>@proxy:3128 GET /callback?code=a1B2c3<alnum:20>&next=1'}
  - {text: '{"value": "<alnum:12>", "name": "API_TOKEN"} --from-literal=db=<alnum:12>'}
  - {text: 'unlock pin=482913', hides: ['482913']}
  - {text: 'state H4sI<alnum:80>'}
  - hf_hub_download failed for task-0123456789-abcdefghij-queue
  - Basic configuration of the Bearer token is missing
  - 'image nvcr.io:443/nvidia/pytorch@sha256:0f1e2d3c4b5a69788796a5b4c3d2e1f0'
  - mkdir -p logs && docker run -u 1000:1000 -p 8000:8000 image
