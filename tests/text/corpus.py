"""Made-up credentials and their look-alikes. A model wrote and labelled both lists.

The secret parts are drawn here and not written out, so that no scanner trips.
"""

import random
import string

_random = random.Random(1)


def drawn(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=length - 3)) + "7A2"


_PREFIXES = """ghp_ gho_ ghs_ github_pat_ glpat- xoxb-1 xapp-1 sk-ant-api03- sk-proj- sk- xai- gsk_ hvs.
pplx- sk_live_ rk_test_ whsec_ AIza ya29. GOCSPX- npm_ hf_ r8_ lin_api_ dop_v1_ shpat_ dckr_pat_
nvapi- figd_ tskey-auth- sntrys_ ATATT3 glsa_ sbp_"""
TOKENS = [prefix + drawn(44) for prefix in _PREFIXES.split()] + [
    "AKIA" + drawn(16, string.ascii_uppercase),
    f"eyJ{drawn(20)}.eyJ{drawn(40)}.{drawn(30)}",
    f"SG.{drawn(22)}.{drawn(43)}",
    f"123456789:AA{drawn(33)}",
]

# § is the secret, and ¶ a line break.
_WITH_KEYS = r"""
SECRET_KEY=§
export STRIPE_API_KEY="§"
SECRET_KEY_BASE=§
API_KEY_PROD=§
MAILGUN_KEY=§
{"clientSecret": "§"}
{"body":"{\"access_token\":\"§\"}"}
{'refresh_token': '§', 'expires': 3600}
{&quot;api_key&quot;:&quot;§&quot;}
  apiKey: §
aws_secret_access_key = §
aws configure set aws_secret_access_key §
"SessionToken": "§",
client-key-data: §¶token: §
<add key="ApiKey" value="§" />
- name: API_TOKEN¶  value: §
GET /hook?token=§ HTTP/1.1
https://a.blob.test/c?sv=2022&sig=§&sp=r
https://s3.test/o?X-Amz-Signature=§
https://maps.test/api?key=§
next=https%3A%2F%2Fa.test%2F%3Ftoken%3D§%26x%3D1
//registry.npmjs.org/:_authToken=§
{"auths":{"r.test":{"auth":"§"}}}
AccountName=a;AccountKey=§;EndpointSuffix=x
> Authorization: Bearer §
headers["Authorization"] = "Bearer §"
PRIVATE-TOKEN: §
Ocp-Apim-Subscription-Key: §
Cookie: theme=dark; sessionid=§
Set-Cookie: connect.sid=§; Path=/; HttpOnly
kubeadm join --token §
tool --api-key=§ run
const apiKey = '§';
:secret => "§"
**API key:** x, **token:** `§`
\x1b[34mAPI_TOKEN\x1b[0m=\x1b[32m§\x1b[0m
https:\/\/hooks.slack.com\/services\/T01\/B01\/§
https://discord.com/api/webhooks/123456/§
https://api.telegram.org/bot123456789:AA§/getMe
> -----BEGIN PRIVATE KEY¬-----¶> §¶> §
""".replace("¬", "")  # the sign hides the line from scanners
_WITH_PASSWORDS = r"""
Host=db; Password=§;
Server=db;Uid=sa;Pwd=§;Encrypt=true
curl -u name:§ https://a.test
curl -s --user 'name:§' https://a.test
mysql -u root -p§ shop
mysqldump -p'§' shop
sshpass -p § ssh host
docker login -u me -p § r.test
redis-cli -h cache -a § ping
requirepass §
tool --password § --verbose
PGPASSWORD=§ psql
docker run -e POSTGRES_PASSWORD=§ postgres
DB_PASS=§
db:¶  password: §¶  port: 5432
password = "§"
spring.datasource.password=§
java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar
<password>§</password>
“password”: “§”
senha: §
machine a.test login me password §
CREATE USER app WITH PASSWORD '§';
ALTER USER 'a'@'%' IDENTIFIED BY '§';
postgres://app:§@db/x
postgres:\/\/app:§@db
"""


def filled(templates, secrets):
    lines = templates.strip("\n").split("\n")
    return [(line.replace("§", it).replace("¶", "\n"), it) for line in lines for it in secrets]


_DSN = drawn(32, "0123456789abcdef").lower()
CREDENTIALS = [
    *((f"failed with {token}.", token[-16:]) for token in TOKENS),
    *filled(_WITH_KEYS, [drawn(40)]),
    *filled(_WITH_PASSWORDS, ["Tr0ub4" + "dor!x", "open" + "sesame"]),
    (f"https://{_DSN}@o1.ingest.sentry.io/2", _DSN),
]

LOOK_ALIKES = r"""
{"home":"https://a.test","mail":"x@a.test"}
docker://python:3@sha256:ab12
cd a;pwd=$(pwd)
TOKEN=$CI_TOKEN
TOKEN=${CI_TOKEN:-none}
token: ${{ secrets.GITHUB_TOKEN }}
password: "{{ vault_db_password }}"
set PASSWORD=%DB_PASSWORD%
password = request.form["password"]
password = getpass("Password: ") or "x"
password = self.password
connect(user=user, password=password)
connect(password=pw, host=host)
token: str
password: SecretStr
password: Optional[str] = None
password: string;
password: z.string().min(8),
max_tokens=4096
SECRET_KEY = os.environ["SECRET_KEY"]
apiKey: process.env.API_KEY
token = base64.b64encode(raw)
token = oauth2_token
if password == "":
API_KEY=<your key>
API_KEY=your-api-key-here
API_KEY=xxxxxxxxxxxx
API_KEY=sk-...
PASSWORD=********
PASSWORD=changeme
PASSWORD=
PASSWORD_FILE=/run/secrets/db
PASSWORD_MIN_LENGTH=12
PWD=/home/me/app2
OLDPWD=/tmp
private_key: ~/.ssh/id_ed25519
SSL_KEY=certs/server2024.pem
secret: arn:aws:secretsmanager:eu-west-1:1:secret:db
secretName: tls-2027
token_url: https://a.test/oauth2/token
cache_key=9f8e7d6c5b4a39289f8e7d6c5b4a3928
Idempotency-Key: 123e4567-e89b-12d3-a456-426614174000
key: node-modules-v2-linux-x64
PUBLIC_KEY=9f8e7d6c5b4a39289f8e
nextPageToken=CgkI9f8e7d6c5b4a
commit 9f8e7d6c5b4a39289f8e7d6c5b4a39289f8e7d6c
integrity sha512-9f8e7d6c5b4a3928Zm9vYmFy==
sorted(rows, key=itemgetter(0))
Password: must be hashed
Password: required
password: required
Password: at least 12 characters
password: argon2id
Password: 8-64 characters
Senha: deve ter 8 caracteres
senha: obrigatória
A senha nunca vai para o log
O token: sempre no cabeçalho
The password is checked before the token
Token: expires after 15 minutes
Secret: never commit it
The key: keep it simple
{"password": "Password is required"}
{"password": "must not be blank"}
{"password": null}
{"token_type": "Bearer"}
Use Bearer authentication for the API
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Authorization: Bearer YOUR_ACCESS_TOKEN
Pass --password when asked
The --password flag is deprecated
docker login --password-stdin
psql --no-password shop
mysql -u root -p shop
mysql -P3306 -h db
docker run --name mysql -p 3306:3306 mysql
docker run mysql -p3306:3306
docker run -u 1000:1000 app
curl -u "$USER:$PASS" https://a.test
curl -u user:password https://a.test
mkdir -p build
ssh -p 2222 host
Cookie: theme=dark; lang=pt-BR
Set-Cookie: session=; Max-Age=0
auth: required
auth=basic
pass: 120, fail: 0
PASS: test_login_2fa
--- PASS: TestLogin2 (0.01s)
ok tests/test_password.py::test_reset2
auth/token.py:42: error
http://localhost:3000/a@b
git@example.com:org/repo.git
https://a.test/?page=2&sort=key
password-reset
token-refresh-2027
dev/project/2027-01-04
mcp-123e4567-e89b-12d3-a456-426614174000
xai-integration-for-the-chat-page
hf_hub_download_with_retry_and_backoff
npm_config_registry
sk-learn-is-not-a-key-at-all-really
-----BEGIN PUBLIC KEY-----
<password>${env.DB_PASSWORD}</password>
eos_token="<|endoftext|>"
""".strip("\n").split("\n")
