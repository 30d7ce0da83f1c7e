-- What we add to the table of eventsourcing's recorder. It runs once, in one transaction.

ALTER TABLE public.aioson_events
  ADD CONSTRAINT aioson_events_limit CHECK (octet_length(state) <= 4194304),
  ADD CONSTRAINT aioson_events_once CHECK (originator_version = 1),
  ADD received_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  ALTER topic SET NOT NULL,
  ALTER state SET NOT NULL;

CREATE INDEX aioson_events_by_topic ON public.aioson_events (topic, notification_id);

-- Null for a row that is no JSON, so that one bad row breaks no dashboard. jsonb has no NUL.
CREATE FUNCTION public.aioson_json(state bytea) RETURNS jsonb IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  RETURN regexp_replace(
    convert_from(state, 'UTF8'), '(?<!\\)((?:\\\\)*)\\u0000', '\1\\ufffd', 'g'
  )::jsonb;
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
  RETURN NULL;
END $$;

CREATE FUNCTION public.aioson_guard() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  line jsonb;
BEGIN
  IF TG_OP = 'UPDATE' THEN
    line := public.aioson_json(NEW.state);
    IF (NEW.originator_id, NEW.originator_version, NEW.topic, NEW.notification_id, NEW.received_at)
        = (OLD.originator_id, OLD.originator_version, OLD.topic, OLD.notification_id, OLD.received_at)
      AND line ? 'datahash'
      AND line - 'data' - 'datahash' = public.aioson_json(OLD.state) - 'data' - 'datahash'
      AND EXISTS (
        SELECT FROM public.aioson_events
        WHERE topic = split_part(OLD.topic, '/', 1) || '/redaction'
          AND position(convert_to('"event":' || (line -> 'id')::text, 'UTF8') IN state) > 0
      )
    THEN
      RETURN NEW;
    END IF;
  END IF;
  RAISE EXCEPTION 'aioson_events is append-only, but for what a redaction lists';
END $$;

CREATE TRIGGER aioson_no_change BEFORE UPDATE OR DELETE ON public.aioson_events
  FOR EACH ROW EXECUTE FUNCTION public.aioson_guard();
CREATE TRIGGER aioson_no_truncate BEFORE TRUNCATE ON public.aioson_events
  EXECUTE FUNCTION public.aioson_guard();

CREATE VIEW public.aioson_activity AS
SELECT
  notification_id AS position,
  split_part(topic, '/', 1) AS project,
  line ->> 'id' AS id,
  line ->> 'source' AS source,
  line ->> 'time' AS time,
  line ->> 'type' AS type,
  line ->> 'subject' AS subject,
  coalesce(line #>> '{data,git_user}', line #>> '{data,account}') AS person,
  coalesce(line #>> '{data,agent}', line #>> '{data,sessions,0,agent}') AS agent,
  coalesce(line #>> '{data,session}', line #>> '{data,sessions,0,session}') AS session,
  line -> 'data' AS data,
  received_at,
  topic
FROM public.aioson_events, public.aioson_json(state) AS line
WHERE line IS NOT NULL;
