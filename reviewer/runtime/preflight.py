"""Tries the queue before serving, since later errors reach the log without their messages."""

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import Home


def check_queue(home: Home) -> None:
    """A queue that refuses us will go on refusing. One that is only away is waited for by the workers."""
    if not (url := home.addresses.redis_url):
        return
    try:
        with redis.Redis.from_url(url, socket_timeout=3, retry=Retry(NoBackoff(), 0)) as client:
            client.ping()
    except (redis.AuthenticationError, redis.ResponseError) as error:
        raise SetupError(f"The queue refused the connection; check REDIS_URL. {error}") from None
    except redis.RedisError:
        return
