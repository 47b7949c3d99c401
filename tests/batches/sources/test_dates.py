from zoneinfo import ZoneInfo

import pytest

from batches.sources.dates import parse_date

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("2027-01-02", "2027-01-02T00:00:00-05:00"),
        ("2027/1/2 9:30", "2027-01-02T09:30:00-05:00"),
        ("2027.07.02", "2027-07-02T00:00:00-04:00"),
        ("20270102", "2027-01-02T00:00:00-05:00"),
        ("2027年1月2日 09：30", "2027-01-02T09:30:00-05:00"),
        ("2027年1月2日 15时30分", "2027-01-02T15:30:00-05:00"),
        ("2027年1月2日（週六）晚上8點", "2027-01-02T20:00:00-05:00"),
        ("2027/1/2 星期六 下午3:05:09", "2027-01-02T15:05:09-05:00"),
        ("2027/1/2 下午12:30", "2027-01-02T12:30:00-05:00"),
        ("2027/1/2 上午 9:30 +0800", "2027-01-02T09:30:00+08:00"),
        ("Sat Jan 02 2027 10:00:00 GMT+0800 (China Standard Time)", "2027-01-02T10:00:00+08:00"),
        ("Jul 08 2022", "2022-07-08T00:00:00-04:00"),
        ("2 January 2027 7:30 pm", "2027-01-02T19:30:00-05:00"),
        ("13/02/2027", "2027-02-13T00:00:00-05:00"),
        ("2027-01-02 09:30:00 -0800", "2027-01-02T09:30:00-08:00"),
        ("2027-01-02T09:30:00.000123+08:00", "2027-01-02T09:30:00.000123+08:00"),
        ("2027-01-02T09:30Z", "2027-01-02T09:30:00+00:00"),
        ("Sat, 02 Jan 2027 09:30:00 GMT", "2027-01-02T09:30:00+00:00"),
        ("2027-01-02 09:30 GMT+8", "2027-01-02T09:30:00+08:00"),
        ("2027-01-02 09:30:00 +0800 CST", "2027-01-02T09:30:00+08:00"),
        ("2027-11-07 01:30 -0500", "2027-11-07T01:30:00-05:00"),
    ],
)
def test_a_date_without_an_offset_is_in_the_zone_of_the_batch(typed, moment):
    assert parse_date(typed, NEW_YORK).isoformat() == moment


def test_a_day_whose_midnight_is_skipped_begins_an_hour_later():
    moment = parse_date("2018-11-04", ZoneInfo("America/Sao_Paulo"))
    assert moment.isoformat() == "2018-11-04T01:00:00-02:00"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("01/02/2027", "ambiguous: write 2027-01-02 or 2027-02-01"),
        ("1.2.2027", "ambiguous"),
        ("2027-01-02 09:30 CST", "ambiguous: CST is not an offset"),
        ("2027-11-07 01:30", "comes twice in America/New_York. Add -0400 or -0500"),
        ("2027-03-14 02:30", "does not exist in America/New_York"),
        ("27-01-02", "four-digit year"),
        ("March 2027", "needs a day"),
        ("2027-02-30", "not a date"),
        ("2027-13-01", "not a date"),
        ("2027-01-02 09:30 +99:00", "not a date"),
        ("1800000000", "not a date"),
        ("2027年1月2日 晚上12点", "not a date"),
        ("soon", "not a date"),
        ("0001-01-01T00:00:00Z", "a year from 1900 to 9000"),
    ],
)
def test_a_date_that_is_ambiguous_or_wrong_is_refused_with_its_cause(typed, message):
    with pytest.raises(ValueError, match=message):
        parse_date(typed, NEW_YORK)
