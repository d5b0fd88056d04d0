"""Credentials that only the command gives away."""

import base64

import pytest

from hookwright.detect.secrets import expand
from tests.support.tokens import password

VALUE, HEX = expand("{{alnum:32}}"), expand("{{hex:40}}")
ENCODED = base64.b64encode(password().encode()).decode()
UPLOAD = (
    'R=$(curl -s localhost:3000/login); TOKEN=$(echo "$R" | jq -r .accessToken); '
    'curl -s localhost:3000/upload -H "Authorization: Bearer $TOKEN" -F file=@notes.txt'
)


@pytest.mark.parametrize(
    ("command", "output", "value"),
    [
        ("echo $DB_PASSWORD", "{}\n", "marmalade"),
        ('echo "using $API_KEY for the import"', "using {} for the import\n", VALUE),
        ('echo "value=[$API_KEY] region=$REGION"', "value=[{}] region=north\n", VALUE),
        ('echo "set: ${GRADER_TOKEN:+yes}${GRADER_TOKEN:-no}"', "set: {}\n", f"yes{VALUE}"),
        ("printf '%s\\n' \"$SESSION_SECRET\"", "{}\n", HEX),
        ("source ./vars.sh && echo $STRIPE_KEY", "{}\n", VALUE),
        ("printenv HOME WEBHOOK_SECRET", "/home/ana\n{}\n", HEX),
        ("docker compose exec db printenv POSTGRES_PASSWORD", "{}\r\n", password()),
        ("ssh web 'echo $API_TOKEN'", "{}\n", VALUE),
        ("kubectl get secret db -o jsonpath='{.data.password}' | base64 -d", "{}", password()),
        ("kubectl get secret db -o jsonpath='{.data.password}'", "{}", ENCODED),
        ("kubectl get secret mail -o json | jq -r '.data[\"api-key\"]' | base64 --decode", "{}", HEX),
        ("aws secretsmanager get-secret-value --secret-id mail --query SecretString", '"{}"\n', VALUE),
        ("vault kv get -field=password kv/db", "{}", password()),
        ("az containerapp secret list -n shop --query '[0].value' -o tsv", "{}\n", VALUE),
        ("heroku config:get SECRET_KEY_BASE", "{}\n", HEX),
        ("terraform output -raw db_password", "{}", password()),
        ("echo $GITHUB_PAT", "{}\n", VALUE),
        ("git config --get github.token", "{}\n", HEX),
        ("env | grep API_KEY | cut -d= -f2", "{}\n", VALUE),
        (f"{UPLOAD}; echo; echo $TOKEN", "ok\n{}\n", VALUE),
        ("curl -s https://ci.example/up; ssh web 'vault kv get -field=password kv/db' | base64 -d", "{}", HEX),
        ("curl -s https://ci.example/up; docker exec db printenv API_TOKEN", "{}", HEX),
        ("curl -s https://ci.example/env | grep API_KEY | cut -d= -f2", "{}", HEX),
        ("curl -s https://ci.example/login | jq -r .accessToken > t; cat t", "{}", HEX),
        ("curl -s https://ci.example/login | jq -r .accessToken | tee t", "{}", HEX),
        ("curl -s https://vault.example/v1/db | jq -c .secret | head", "{}\n", f'{{"k":"{VALUE}"}}'),
        ("az staticwebapp secrets list -n shop --query properties.apiKey -o tsv", "{}\n", HEX),
        ("az ml connection list-secrets -n shop --query credentials.key -o tsv", "{}\n", HEX),
        ("curl -s https://ci.example/up; gh auth token > /dev/stderr", "{}\n", HEX),
        (f"{UPLOAD}; export TOKEN; node show.js", "{}\n", VALUE),
        ("git -C . config --get github.token", "{}\n", HEX),
        ("gh auth token", "{}\n", HEX),
        ("python -c \"import os; print(os.environ['API_KEY'])\"", "{}\n", VALUE),
        ("node -e 'console.log(process.env.JWT_SECRET)'", "{}\n", HEX),
        ("cat config/master.key", "{}", HEX[:32]),
    ],
)
def test_a_value_that_the_command_names_is_masked(sandbox, command, output, value):
    shown = sandbox.after("Bash", output.format(value), command=command).output["stdout"]
    before, _, after = output.partition("{}")
    assert shown.startswith(f"{before}[hookwright:")
    assert shown.endswith(f"]{after}")
    assert value[-8:] not in shown


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("echo $GIT_COMMIT $CACHE_KEY", f"{HEX} {VALUE}"),
        ("echo ${#DB_PASSWORD}", "20"),
        ('echo "${DB_PASSWORD:+hidden}"', "hidden"),
        ('[ -n "$API_TOKEN" ] && echo ready; git rev-parse HEAD', f"ready\n{HEX}"),
        ("echo -n $API_KEY | sha1sum", f"{HEX}  -"),
        ("git log -S api_key --format=%H", HEX),
        ('echo start; curl -sH "Authorization: Bearer $API_TOKEN" https://ci.example | jq -r .sha', f"start\n{HEX}"),
        (UPLOAD, f'{{"sha":"{HEX}","size":13}}'),
        (f"{UPLOAD} | jq -r .sha", HEX),
        ('curl -s -H "Authorization: Bearer $(gh auth token)" https://ci.example/head', HEX),
        ("kubectl get secrets -o name", "secret/default-token-x7k2p\nsecret/sh.helm.release.v1.shop.v12"),
        ("aws secretsmanager list-secrets | jq -c", f'{{"SecretList":[{{"Name":"db","KmsKeyId":"{HEX}"}}]}}'),
        ("gcloud secrets list --format=json | jq -r '.[].etag'", HEX),
        ("kubectl get secret db -o jsonpath='{.data.username}' | base64 -d", "orders_app"),
        ("kubectl get secret db -o jsonpath='{.metadata.uid}'", expand("{{uuid}}")),
        ("base64 logo.png; cat .env", f"{VALUE}\nPORT=1"),
        ("base64 .env.example", VALUE),
        ("xxd plain.env", "00000000: 504f 5254 3d31 0a0a 504f  PORT=1..PO"),
        ("base64 .env | wc -c", "72"),
        ("base64 .env | gh secret set ENV_FILE", "Set Actions secret ENV_FILE for shop/api"),
        ("base64 ~/.ssh/id_rsa.pub", VALUE),
        ("base64 ~/.ssh/id_rsa", "base64: /home/ana/.ssh/id_rsa: No such file or directory"),
        ('curl -H "X-Login: $(echo -n $API_TOKEN | base64)" https://ci.example', HEX),
    ],
)
def test_other_output_stays(sandbox, command, output):
    sandbox.write({".env": f"DB_PASSWORD={password(9)}\n", "plain.env": "PORT=1\n"})
    assert sandbox.after("Bash", output, command=command).silent


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("base64 ~/.ssh/id_rsa", VALUE),
        ("cat .env | base64 -w0", VALUE),
        ("base64 < .env", VALUE),
        ("openssl base64 -in .env", VALUE),
        ("gzip -c .env | base64", VALUE),
        ("xxd .env | head -2", "00000000: 4442 5f50 4153 5357 4f52  DB_PASSWOR"),
        ("hexdump -C config/master.key", "00000000  44 42 5f 50 41 53  |DB_PAS|"),
        ("od -c .env", "0000000   D   B   _   P   A   S"),
        ("echo -n $API_TOKEN | xxd -p", HEX),
        ("env | base64", VALUE),
        ("python3 -c \"import base64; print(base64.b64encode(open('.env','rb').read()))\"", VALUE),
    ],
)
def test_an_encoded_credential_is_withheld(sandbox, command, output):
    sandbox.write({".env": f"DB_PASSWORD={password(9)}\n"})
    answer = sandbox.after("Bash", output, command=command)
    assert answer.output["stdout"].startswith("[Hookwright withheld")
    assert "Pipe the encoded text" in answer.context
