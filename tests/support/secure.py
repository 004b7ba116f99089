"""A broker and a Redis that demand TLS and passwords, with certificates made on the spot."""

import subprocess

from wiredesk.local.deployment import free_port

from .servers import KafkaServer, RedisServer, program

PASSWORD = "hunter2-Xy7"


def make_certificates(folder):
    def openssl(name, *options):
        common = f"req -x509 -newkey rsa:2048 -days 2 -subj /CN={name} -keyout {name}.key -out {name}.crt"
        subprocess.run([program("openssl"), *common.split(), *options], cwd=folder, check=True, capture_output=True)

    signed = "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"
    for authority in ("ca", "stranger"):
        openssl(authority, "-nodes", "-addext", "keyUsage=keyCertSign")
    openssl("server", "-nodes", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    openssl("client", "-passout", f"pass:{PASSWORD}", *signed)
    (folder / "server.pem").write_text((folder / "server.key").read_text() + (folder / "server.crt").read_text())
    return folder


class SecureKafka(KafkaServer):
    """`sasl` and `mutual` are its listeners for clients. The user "guest" may do only what an ACL allows."""

    storage_options = tuple(f"--add-scram=SCRAM-SHA-{bits}=[name=desk,password={PASSWORD}]" for bits in (256, 512))

    def __init__(self, certificates):
        super().__init__()
        self._certificates = certificates
        self.sasl, self.mutual = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"

    def properties(self):
        plain, modules = super().properties(), "org.apache.kafka.common.security"
        scram = f"{modules}.scram.ScramLoginModule required;"
        return plain | {
            "listeners": f"{plain['listeners']},SASL_SSL://{self.sasl},SSL://{self.mutual}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self._certificates / "server.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self._certificates / "ca.crt",
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                f'{modules}.plain.PlainLoginModule required user_desk="{PASSWORD}" user_guest="{PASSWORD}";'
            ),
            "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:desk;User:CN=client",
        }


class SecureRedis(RedisServer):
    def __init__(self, certificates):
        super().__init__()
        self._certificates = certificates

    @property
    def url(self):
        return f"rediss://:{PASSWORD}@127.0.0.1:{self.port}?ssl_ca_certs={self._certificates / 'ca.crt'}"

    def set_up(self):
        pem = str(self._certificates / "server.pem")
        tls = ["--port", "0", "--tls-port", str(self.port), "--tls-cert-file", pem, "--tls-key-file", pem]
        return [*super().set_up(), *tls, "--tls-auth-clients", "no", "--requirepass", PASSWORD]
